#pragma once

#include "system/affinity.hpp"
#include "system/rest_at_fork.hpp"

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace breakeven::transfer {

/// Tells the processor that this is a busy wait, so that a sibling thread gets more of the core.
void relax_core();

/// Polls until `is_ready` or the time is up. It never yields: a BLAS's idle threads spin without
/// yielding in turn, so each would keep the core for a time slice of milliseconds.
template <class Ready>
bool poll_for(std::chrono::microseconds patience, const Ready& is_ready) {
  const auto end = std::chrono::steady_clock::now() + patience;
  while (!is_ready()) {
    if (std::chrono::steady_clock::now() >= end) {
      return false;
    }
    relax_core();
  }
  return true;
}

/// Paces a wait of any length. Once that has lasted, the thread that it is for may need this core.
class Backoff {
 public:
  /// Called each time round, with whether anything has moved on.
  void step(bool has_moved) {
    constexpr std::chrono::microseconds patience(200);
    const auto now = std::chrono::steady_clock::now();
    if (has_moved) {
      last_move_ = now;
    } else if (now - last_move_ > patience) {
      std::this_thread::yield();
    }
  }

 private:
  std::chrono::steady_clock::time_point last_move_ = std::chrono::steady_clock::now();
};

/// A mutex that is held for microseconds, so waiting for it spins before it sleeps: waking a
/// sleeping thread takes longer than copying a chunk.
class BriefMutex {
 public:
  void lock();
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

/// Worker threads that start on first need, meet at no barrier, and sleep when there is no work:
/// they share their cores with a BLAS whose threads spin.
///
/// Each has CPUs of its own. Left to itself, a virtual machine's scheduler queues the threads that
/// wake on the CPU that woke them, and takes milliseconds to spread them. Each also asks for a
/// short time slice, with which it gets its core from such a BLAS as soon as it wakes.
class Team {
 public:
  using Lock = std::unique_lock<BriefMutex>;

  /// `work` does one piece and says whether it found any. It is called with `mutex` locked.
  /// `cpus` are dealt out among `threads` workers.
  Team(BriefMutex& mutex, std::function<bool(Lock&)> work, const system::Cpus& cpus, int threads);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Wakes a few more workers, while fewer than `wanted` are awake, and if it can none on
  /// `busy_cpus`. Each that finds work calls this again, so nobody pays for waking them all.
  /// Needs the mutex.
  void recruit(int wanted, std::initializer_list<int> busy_cpus = {});

  /// Needs the mutex.
  [[nodiscard]] bool is_asleep() const { return awake_ == 0 || stopping_; }

 private:
  struct Worker {
    system::Cpus cpus;
    std::thread thread;
    std::atomic<int> is_awake{0};
  };

  void wake(Worker& worker);
  void run(Worker& worker);
  /// Ends the threads once they have done the piece that they have.
  void stop();
  /// The same, but they start again on need.
  void rest();

  BriefMutex& mutex_;
  std::function<bool(Lock&)> work_;
  std::deque<Worker> workers_;
  int awake_ = 0;
  bool stopping_ = false;
  std::optional<system::RestAtFork> rest_at_fork_;
};

}  // namespace breakeven::transfer

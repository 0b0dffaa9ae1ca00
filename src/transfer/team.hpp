#pragma once

#include "system/affinity.hpp"

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace breakeven::transfer {

/// Polls, giving way to any other thread, until `is_ready` or the time is up.
template <class Ready>
bool poll_for(std::chrono::microseconds patience, const Ready& is_ready) {
  const auto end = std::chrono::steady_clock::now() + patience;
  while (!is_ready()) {
    if (std::chrono::steady_clock::now() >= end) {
      return false;
    }
    std::this_thread::yield();
  }
  return true;
}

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
/// wake on the CPU that woke them, and takes milliseconds to spread them.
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
  /// `callers_cpu`. Each that finds work calls this again, so nobody pays for waking them all.
  /// Needs the mutex.
  void recruit(int wanted, int callers_cpu);

  /// Needs the mutex.
  [[nodiscard]] bool is_asleep() const { return awake_ == 0; }

 private:
  struct Worker {
    system::Cpus cpus;
    std::thread thread;
    std::atomic<int> is_awake{0};
  };

  void wake(Worker& worker);
  void run(Worker& worker);

  BriefMutex& mutex_;
  std::function<bool(Lock&)> work_;
  std::deque<Worker> workers_;
  int awake_ = 0;
  bool stopping_ = false;
};

}  // namespace breakeven::transfer

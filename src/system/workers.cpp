#include "system/workers.hpp"

#include "system/guards.hpp"
#include "system/per_process.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <mutex>
#include <vector>

namespace breakeven::system {
namespace {

/// A flag that is set by one thread and taken by another.
class alignas(64) Signal {
 public:
  void send() {
    is_sent_ = 1;
    is_sent_.notify_one();
  }

  void take() {
    // Longer than the serial steps between a factorization's loops, and far shorter than a time
    // slice.
    constexpr std::chrono::microseconds wakefulness(500);
    const auto deadline = std::chrono::steady_clock::now() + wakefulness;
    while (is_sent_ == 0 && std::chrono::steady_clock::now() < deadline) {
    }
    is_sent_.wait(0);
    is_sent_ = 0;
  }

 private:
  std::atomic<int> is_sent_{0};
};

/// Threads that serve one caller at a time. They never end, so it is never destroyed.
class Workers {
 public:
  void run(Index count, int team, const std::function<void(Index)>& body) {
    const std::size_t helpers = hire(std::min<Index>(team, count) - 1);
    body_ = &body;
    count_ = count;
    next_ = 0;
    working_ = helpers;
    for (std::size_t i = 0; i < helpers; ++i) {
      starts_[i].send();
    }
    work();
    if (helpers > 0) {
      end_.take();
    }
    if (has_failed_.exchange(false)) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  /// Returns how many there are to be had, up to `wanted`.
  std::size_t hire(std::size_t wanted) {
    while (starts_.size() < wanted) {
      Signal& start = starts_.emplace_back();
      try {
        quiet_thread([this, &start] { serve(start); }).detach();
      } catch (const std::exception&) {
        starts_.pop_back();
        break;
      }
    }
    return std::min(wanted, starts_.size());
  }

  [[noreturn]] void serve(Signal& start) {
    for (;;) {
      start.take();
      work();
      if (--working_ == 0) {
        end_.send();
      }
    }
  }

  void work() {
    try {
      for (Index i = next_++; i < count_; i = next_++) {
        (*body_)(i);
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) {
        failure_ = std::current_exception();
      }
    }
  }

  Signal end_;
  std::deque<Signal> starts_;
  const std::function<void(Index)>* body_ = nullptr;
  Index count_ = 0;
  std::atomic<Index> next_{0};
  std::atomic<std::size_t> working_{0};
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_{false};
};

class IdleWorkers {
 public:
  Workers* take() {
    const std::lock_guard lock(mutex_);
    if (list_.empty()) {
      list_.reserve(++made_);
      return new Workers;
    }
    Workers* workers = list_.back();
    list_.pop_back();
    return workers;
  }

  void give_back(Workers* workers) noexcept {
    const std::lock_guard lock(mutex_);
    list_.push_back(workers);
  }

 private:
  std::mutex mutex_;
  std::vector<Workers*> list_;
  std::size_t made_ = 0;
};

}  // namespace

void share_with_workers(Index count, int team, const std::function<void(Index)>& body) {
  auto& idle = process_wide<IdleWorkers>();
  const auto give_back = [&](Workers* workers) { idle.give_back(workers); };
  const std::unique_ptr<Workers, decltype(give_back)> workers(idle.take(), give_back);
  workers->run(count, team, body);
}

}  // namespace breakeven::system

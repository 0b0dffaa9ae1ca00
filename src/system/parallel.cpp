#include "system/parallel.hpp"

#include "system/guards.hpp"
#include "system/per_process.hpp"
#include "system/rest_at_fork.hpp"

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

/// Threads that serve one caller at a time. It is never destroyed.
class Workers {
 public:
  void run(Index count, int team, const std::function<void(Index)>& body) {
    const std::size_t helpers = hire(std::min<Index>(team, count) - 1);
    body_ = &body;
    count_ = count;
    next_ = 1;
    working_ = helpers;
    for (std::size_t i = 0; i < helpers; ++i) {
      helpers_[i].start.send();
    }
    work(0);
    if (helpers > 0) {
      end_.take();
    }
    if (has_failed_.exchange(false)) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

  /// Ends the threads. There must be no caller.
  void rest() {
    body_ = nullptr;
    for (Helper& helper : helpers_) {
      helper.start.send();
      helper.thread.join();
    }
    helpers_.clear();
  }

 private:
  struct Helper {
    Signal start;
    std::thread thread;
  };

  /// Returns how many there are to be had, up to `wanted`.
  std::size_t hire(std::size_t wanted) {
    while (helpers_.size() < wanted) {
      Helper& helper = helpers_.emplace_back();
      try {
        helper.thread = quiet_thread([this, &helper] { serve(helper.start); });
      } catch (const std::exception&) {
        helpers_.pop_back();
        break;
      }
    }
    return std::min(wanted, helpers_.size());
  }

  void serve(Signal& start) {
    for (start.take(); body_ != nullptr; start.take()) {
      work(next_++);
      if (--working_ == 0) {
        end_.send();
      }
    }
  }

  void work(Index first) {
    try {
      for (Index i = first; i < count_; i = next_++) {
        (*body_)(i);
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) {
        failure_ = std::current_exception();
      }
    }
  }

  Signal end_;
  std::deque<Helper> helpers_;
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
  RestAtFork rest_at_fork_{[this] {
    const std::lock_guard lock(mutex_);
    std::ranges::for_each(list_, &Workers::rest);
  }};
};

}  // namespace

void parallel_for(Index count, int team, const std::function<void(Index)>& body) {
  if (std::min<Index>(team, count) <= 1) {
    for (Index i = 0; i < count; ++i) {
      body(i);
    }
    return;
  }
  auto& idle = process_wide<IdleWorkers>();
  const auto give_back = [&](Workers* workers) { idle.give_back(workers); };
  const std::unique_ptr<Workers, decltype(give_back)> workers(idle.take(), give_back);
  workers->run(count, team, body);
}

}  // namespace breakeven::system

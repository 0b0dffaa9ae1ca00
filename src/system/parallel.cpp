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

/// Spins until `is_done` or for a moment, which is longer than the serial steps between
/// a factorization's loops, and far shorter than a time slice.
template <class IsDone>
void spin_until(const IsDone& is_done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (!is_done() && std::chrono::steady_clock::now() < deadline) {
  }
}

/// Threads that serve one caller at a time. It is never destroyed.
class Workers {
 public:
  void run(Index count, int team, const std::function<void(Index)>& body) {
    const auto helpers = static_cast<std::size_t>(std::min<Index>(team, count) - 1);
    helpers_.resize(std::max(helpers_.size(), helpers));
    body_ = &body;
    count_ = count;
    next_ = 1;
    for (std::size_t i = 0; i < helpers && next_ < count; ++i) {
      call_up(helpers_[i].state);
    }
    work(0);
    spin_until([&] { return working_ == 0; });
    for (int left = working_; left != 0; left = working_) {
      working_.wait(left);
    }
    if (has_failed_.exchange(false)) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

  /// Waits until the threads have ended. There must be no caller.
  void rest() const {
    for (const Helper& helper : helpers_) {
      while (helper.state != State::gone) {
        std::this_thread::yield();
      }
    }
  }

 private:
  enum class State : std::uint8_t { gone, idle, called };

  struct alignas(64) Helper {
    std::atomic<State> state{State::gone};
  };

  void call_up(std::atomic<State>& state) {
    ++working_;
    try {
      if (state.exchange(State::called) == State::gone) {
        quiet_thread([this, &state] { serve(state); }).detach();
      }
    } catch (const std::exception&) {
      state = State::gone;  // The others share its work.
      --working_;
    }
  }

  void serve(std::atomic<State>& state) {
    for (State expected = State::called; expected == State::called;) {
      work(next_++);
      state = expected = State::idle;
      if (--working_ == 0) {
        working_.notify_one();
      }
      spin_until([&] { return state == State::called; });
      state.compare_exchange_strong(expected, State::gone);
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

  std::deque<Helper> helpers_;
  const std::function<void(Index)>* body_ = nullptr;
  Index count_ = 0;
  std::atomic<Index> next_{0};
  std::atomic<int> working_{0};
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

#include "fleet/exit_gate.hpp"

#include "calibration/timing.hpp"
#include "system/fork_fence.hpp"
#include "system/guards.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <utility>
#include <vector>

namespace breakeven::fleet {
namespace {

constexpr Seconds patience{10};
constexpr std::chrono::seconds longest_exit{2};

std::atomic<bool> closed{false};
// Written once, before `closed`.
std::thread::id exiting_thread;
std::chrono::steady_clock::time_point closing_time;
std::atomic<bool> is_main_thread_ending{false};
std::atomic<bool> has_exit_begun{false};
std::atomic<int> passes{0};
thread_local int own_passes = 0;

// The threads that held the others do not exist in a child.
[[maybe_unused]] const bool has_child_handler = [] {
  system::add_child_handler([] { passes = own_passes; });
  return true;
}();

void wait_for_passes() {
  const calibration::Stopwatch clock;
  while (passes > own_passes && clock.seconds() < patience.count()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Libraries that another thread is loading register their handlers at any moment. A thread's own
/// destructors run before all of those, so if this one calls exit() it waits for `loading` there.
void wait_when_thread_ends(std::future<void> loading) {
  // Unlike the waiter, it can still be read after that has been destroyed.
  thread_local constinit bool has_ended = false;
  if (has_ended) {
    return;
  }
  thread_local struct Waiter {
    std::vector<std::future<void>> tasks;
    unsigned generation = system::fork_generation();

    ~Waiter() {
      const system::Uncancellable uncancellable;
      const bool is_main = gettid() == getpid();
      has_ended = true;
      if (is_main) {
        has_exit_begun = is_main_thread_ending = true;
      }
      for (const std::future<void>& task : tasks) {
        if (generation == system::fork_generation()) {
          task.wait_for(patience);
        }
      }
      if (is_main) {
        is_main_thread_ending = false;  // What runs later, such as a census, may need the device.
      }
    }
  } waiter;
  const bool is_inherited =
      std::exchange(waiter.generation, system::fork_generation()) != system::fork_generation();
  std::erase_if(waiter.tasks, [&](const std::future<void>& task) {
    return is_inherited || task.wait_for(Seconds(0)) == std::future_status::ready;
  });
  waiter.tasks.push_back(std::move(loading));
}

}  // namespace

// It is counted before `closed` is read, so that either it is refused or exit() sees it.
ExitPass::ExitPass() {
  ++passes;
  granted_ = !closed || own_passes > 0;
  if (granted_) {
    ++own_passes;
  } else {
    --passes;
  }
}

ExitPass::~ExitPass() {
  if (granted_) {
    --own_passes;
    --passes;
  }
}

void ExitPass::wait_out_exit() const {
  if (!granted_) {
    fleet::wait_out_exit();
  }
}

void close_gate_at_exit() {
  const system::ForkFence fence;  // A child would inherit the lock on the list of handlers.
  static_cast<void>(std::atexit([] {
    if (!closed) {
      exiting_thread = std::this_thread::get_id();
      closing_time = std::chrono::steady_clock::now();
      has_exit_begun = closed = true;
    }
    wait_for_passes();
  }));
}

void wait_out_exit() {
  if (closed && std::this_thread::get_id() != exiting_thread) {
    std::this_thread::sleep_until(closing_time + longest_exit);
  }
}

ExitWatch::ExitWatch() : has_seen_exit_(has_exit_begun) {}

void ExitWatch::give_way() {
  if (has_exit_begun && own_passes == 0 && !std::exchange(has_seen_exit_, true)) {
    const system::Uncancellable uncancellable;
    std::this_thread::sleep_for(longest_exit);
  }
}

bool is_ending() { return closed || is_main_thread_ending; }

BackgroundTask::~BackgroundTask() {
  const system::Uncancellable uncancellable;
  if (thread_.joinable()) {
    thread_.join();
  }
}

bool BackgroundTask::run(std::function<void()> work, Loads loads) {
  const system::Uncancellable uncancellable;
  const std::lock_guard lock(mutex_);
  if (thread_.joinable()) {
    thread_.join();
  }
  close_gate_at_exit();
  std::promise<void> promise;
  const std::future<void> holds_pass = promise.get_future();
  std::packaged_task<void()> task([work = std::move(work), promise = std::move(promise)]() mutable {
    const ExitPass pass;
    promise.set_value();
    work();
  });
  if (loads == Loads::libraries || gettid() == getpid()) {
    wait_when_thread_ends(task.get_future());
  }
  try {
    thread_ = system::quiet_thread(std::move(task));
  } catch (const std::system_error&) {
    return false;
  }
  holds_pass.wait();
  return true;
}

}  // namespace breakeven::fleet

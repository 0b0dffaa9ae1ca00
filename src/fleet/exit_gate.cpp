#include "fleet/exit_gate.hpp"

#include "calibration/timing.hpp"
#include "system/fork_fence.hpp"
#include "system/guards.hpp"

#include <atomic>
#include <cstdlib>
#include <thread>
#include <utility>

namespace breakeven::fleet {
namespace {

constexpr Seconds patience{10};
constexpr std::chrono::seconds longest_exit{2};

std::atomic<bool> closed{false};
// Written once, before `closed`.
std::thread::id exiting_thread;
std::chrono::steady_clock::time_point closing_time;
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
      closed = true;
    }
    wait_for_passes();
  }));
}

void wait_out_exit() {
  if (closed && std::this_thread::get_id() != exiting_thread) {
    std::this_thread::sleep_until(closing_time + longest_exit);
  }
}

ExitWatch::ExitWatch() : has_seen_exit_(closed) {}

void ExitWatch::give_way() {
  if (closed && own_passes == 0 && !std::exchange(has_seen_exit_, true)) {
    const system::Uncancellable uncancellable;
    std::this_thread::sleep_for(longest_exit);
  }
}

}  // namespace breakeven::fleet

#include "fleet/idle_watch.hpp"

#include "fleet/exit_gate.hpp"
#include "system/guards.hpp"

#include <breakeven/decision.hpp>

#include <algorithm>
#include <cmath>

namespace breakeven::fleet {

IdleWatch::IdleWatch(offload::ActiveDevice& device, double idle_seconds)
    : device_(device), idle_(idle_seconds) {
  rest_at_fork_.emplace([this] {
    if (stop()) {
      trim({});
    }
  });
  resume();
}

IdleWatch::~IdleWatch() {
  rest_at_fork_.reset();
  stop();
}

void IdleWatch::resume() try {
  if (device_.device().is_memory_wanted()) {
    trim({});
  }
  const std::lock_guard control(control_);
  if (!thread_.joinable() && std::isfinite(idle_.count())) {
    is_stopping_ = false;
    thread_ = system::quiet_thread([this] { watch(); });
  }
} catch (const std::system_error&) {
  // With no thread to spare, the pool keeps its memory.
}

bool IdleWatch::stop() {
  const std::lock_guard control(control_);
  if (!thread_.joinable()) {
    return false;
  }
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  stopped_.notify_one();
  lock.unlock();
  thread_.join();
  return true;
}

void IdleWatch::trim(std::chrono::duration<double> unused_for) {
  if (const ExitPass pass; pass) {
    const system::QuietFloatingPoint quiet;
    device_.runtime().pool(MemorySpace::device).trim(unused_for);
  }
}

void IdleWatch::watch() {
  const std::chrono::duration<double> period(std::clamp(idle_.count() / 4, 0.01, 60.0));
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, period, [&] { return is_stopping_; })) {
    trim(device_.device().is_memory_wanted() ? Seconds() : idle_);
  }
}

}  // namespace breakeven::fleet

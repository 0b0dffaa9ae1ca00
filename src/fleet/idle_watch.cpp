#include "fleet/idle_watch.hpp"

#include "fleet/exit_gate.hpp"
#include "system/guards.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::fleet {

IdleWatch::IdleWatch(transfer::Pool& pool, double idle_seconds) {
  try {
    if (std::isfinite(idle_seconds)) {
      thread_ = system::quiet_thread([this, &pool, idle_seconds] {
        watch(pool, std::chrono::duration<double>(idle_seconds));
      });
    }
  } catch (const std::system_error&) {
    // With no thread to spare, the pool keeps its memory.
  }
}

IdleWatch::~IdleWatch() {
  if (thread_.joinable()) {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    stopped_.notify_one();
    lock.unlock();
    thread_.join();
  }
}

void IdleWatch::watch(transfer::Pool& pool, std::chrono::duration<double> idle) {
  const std::chrono::duration<double> period(std::clamp(idle.count() / 4, 0.01, 60.0));
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, period, [&] { return is_stopping_; })) {
    if (const ExitPass pass; pass) {
      pool.trim(idle);
    }
  }
}

}  // namespace breakeven::fleet

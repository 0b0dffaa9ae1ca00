#pragma once

#include "system/rest_at_fork.hpp"
#include "transfer/pool.hpp"

#include <condition_variable>
#include <optional>
#include <thread>

namespace breakeven::fleet {

/// A thread that frees whatever a pool has not used for `idle_seconds`, so that other programs can
/// have the card's memory. Before a fork it frees all that is not in use, and ends. The pool must
/// outlive it. Thread-safe.
class IdleWatch {
 public:
  IdleWatch(transfer::Pool& pool, double idle_seconds);
  IdleWatch(const IdleWatch&) = delete;
  IdleWatch& operator=(const IdleWatch&) = delete;
  ~IdleWatch();

  /// Starts the thread, unless it is running.
  void resume();

 private:
  void watch();
  void trim(std::chrono::duration<double> unused_for);
  /// Returns whether it was running.
  bool stop();

  transfer::Pool& pool_;
  std::chrono::duration<double> idle_;
  /// Held while the thread is started or joined.
  std::mutex control_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool is_stopping_ = false;
  std::thread thread_;
  std::optional<system::RestAtFork> rest_at_fork_;
};

}  // namespace breakeven::fleet

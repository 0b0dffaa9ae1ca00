#pragma once

#include "offload/active_device.hpp"
#include "system/rest_at_fork.hpp"

#include <condition_variable>
#include <optional>
#include <thread>

namespace breakeven::fleet {

/// A thread that frees whatever a device's pool has not used for `idle_seconds`, so that other
/// programs can have the card's memory. If one has been refused some, it frees all that is not in
/// use. Before a fork it frees all that is not in use, and ends. The device must outlive it.
/// Thread-safe.
class IdleWatch {
 public:
  IdleWatch(offload::ActiveDevice& device, double idle_seconds);
  IdleWatch(const IdleWatch&) = delete;
  IdleWatch& operator=(const IdleWatch&) = delete;
  ~IdleWatch();

  /// For the beginning of each call. Starts the thread, unless it is running.
  void resume();

 private:
  void watch();
  void trim(std::chrono::duration<double> unused_for);
  /// Returns whether it was running.
  bool stop();

  offload::ActiveDevice& device_;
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

#pragma once

#include "transfer/pool.hpp"

#include <condition_variable>
#include <thread>

namespace breakeven::fleet {

/// A thread that frees whatever a pool has not used for `idle_seconds`, so that other programs can
/// have the card's memory. The pool must outlive it.
class IdleWatch {
 public:
  IdleWatch(transfer::Pool& pool, double idle_seconds);
  IdleWatch(const IdleWatch&) = delete;
  IdleWatch& operator=(const IdleWatch&) = delete;
  ~IdleWatch();

 private:
  void watch(transfer::Pool& pool, std::chrono::duration<double> idle);

  std::mutex mutex_;
  std::condition_variable stopped_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace breakeven::fleet

#pragma once

#include <functional>

namespace breakeven::system {

/// While one lives, every fork() first calls `rest`, which ends its owner's idle threads. They
/// start again when they are next needed. A program that counts its threads at a fork, as Python
/// does in order to warn of deadlocks, then finds none of ours. `rest` must not throw, nor make or
/// destroy one of these.
class RestAtFork {
 public:
  explicit RestAtFork(std::function<void()> rest);
  RestAtFork(const RestAtFork&) = delete;
  RestAtFork& operator=(const RestAtFork&) = delete;
  ~RestAtFork();

  /// For the handler that prepares a fork.
  static void rest_all();

 private:
  std::function<void()> rest_;
};

}  // namespace breakeven::system

#pragma once

#include "basics/made_once.hpp"
#include "system/forks.hpp"

#include <atomic>
#include <functional>
#include <memory>

namespace breakeven::system {

/// A value that the child of a fork() makes anew. The inherited one is never touched again, not
/// even to destroy it: threads that no longer exist may hold its locks.
template <class T>
class PerProcess {
 public:
  explicit PerProcess(std::function<std::unique_ptr<T>()> make)
      : make_(std::move(make)), current_(new Instance{fork_generation(), make_()}) {}
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;

  ~PerProcess() {
    if (current_.load()->generation == fork_generation()) {
      delete current_.load();
    }
  }

  T& get() {
    Instance* instance = current_.load(std::memory_order_acquire);
    if (instance->generation != fork_generation()) {
      std::unique_ptr<Instance> fresh(new Instance{fork_generation(), make_(), instance});
      if (current_.compare_exchange_strong(instance, fresh.get())) {
        instance = fresh.release();
      }
    }
    return *instance->value;
  }

 private:
  struct Instance {
    unsigned generation;
    std::unique_ptr<T> value;
    /// The parent's, which stays reachable so that leak checkers do not report it.
    const Instance* inherited = nullptr;
  };

  std::function<std::unique_ptr<T>()> make_;
  std::atomic<Instance*> current_;
};

/// The one T of this process, which is made on first use and never destroyed.
template <class T>
T& process_wide() {
  return made_once([] { return PerProcess<T>([] { return std::make_unique<T>(); }); }).get();
}

}  // namespace breakeven::system

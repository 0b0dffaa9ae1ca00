#pragma once

#include <atomic>
#include <mutex>

namespace breakeven {

/// What `make` returns, made at the first call and never destroyed, so that exit handlers can use
/// it. Each lambda has a value of its own.
///
/// It stands in for a function's static variable. If the process forks while another thread is
/// making one of those, the child waits for that thread for ever; here it starts again.
template <class Make>
auto& made_once(const Make& make) {
  using Value = decltype(make());
  static constinit std::atomic<Value*> value{nullptr};
  if (value.load(std::memory_order_acquire) == nullptr) {
    static constinit std::once_flag once;
    std::call_once(once, [&] { value = new Value(make()); });
  }
  return *value.load(std::memory_order_acquire);
}

}  // namespace breakeven

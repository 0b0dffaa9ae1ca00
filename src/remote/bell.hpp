#pragma once

#include <breakeven/decision.hpp>

#include <atomic>
#include <cstdint>

namespace breakeven::remote {

/// Wakes threads of another process. It lives in shared memory, and costs a system call only while
/// one of them sleeps.
class Bell {
 public:
  [[nodiscard]] std::uint32_t rings() const { return rings_; }
  [[nodiscard]] bool has_sleepers() const { return sleepers_ != 0; }

  void ring();

  /// Returns at once if it has rung since rings() gave `seen`, and may return early.
  void sleep(std::uint32_t seen, Seconds limit);

 private:
  std::atomic<std::uint32_t> rings_{0};
  std::atomic<std::uint32_t> sleepers_{0};
};

/// Whether the process that is waited for probably needs this core. A wait for a Bell then sleeps
/// at once: a thread that is woken gets a core sooner than one that has yielded it.
bool has_few_cores();

/// One turn of a busy wait for another process. It yields only where cores are few: a BLAS's idle
/// threads would not give this one back for milliseconds.
void spin_once();

}  // namespace breakeven::remote

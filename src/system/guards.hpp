#pragma once

#include "system/affinity.hpp"
#include "system/forks.hpp"
#include "system/machine.hpp"
#include "system/uncancellable.hpp"

#include <cfenv>
#include <functional>
#include <system_error>
#include <thread>
#include <utility>

#include <csignal>

// Scopes that keep the library from disturbing the program around it.
namespace breakeven::system {

/// Masks floating-point traps and rounds to nearest; then restores modes and flags as they were.
class QuietFloatingPoint {
 public:
  QuietFloatingPoint() {
    std::feholdexcept(&saved_);
    std::fesetround(FE_TONEAREST);
  }
  QuietFloatingPoint(const QuietFloatingPoint&) = delete;
  QuietFloatingPoint& operator=(const QuietFloatingPoint&) = delete;
  ~QuietFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

/// While one lives, the drop-in hands this thread's BLAS calls straight to their library.
class PassThrough {
 public:
  PassThrough();
  PassThrough(const PassThrough&) = delete;
  PassThrough& operator=(const PassThrough&) = delete;
  ~PassThrough();

 private:
  int* depth_;
};

/// Blocks asynchronous signals, so that threads started meanwhile never take the program's.
class BlockedSignals {
 public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals();

 private:
  sigset_t saved_{};
};

/// While one lives, a write to a pipe with no reader, or past `ulimit -f`, only fails. The signal
/// that would end the program is dropped.
class QuietWrites {
 public:
  QuietWrites();
  QuietWrites(const QuietWrites&) = delete;
  QuietWrites& operator=(const QuietWrites&) = delete;
  ~QuietWrites();

 private:
  Uncancellable uncancellable_;
  sigset_t raised_{};
  sigset_t saved_{};
};

/// Whether the work could also be done without the thread.
enum class ThreadNeed : std::uint8_t { speed, function };

/// Starts a thread that takes no signals, raises no floating-point traps, and may use any of the
/// process's CPUs. Throws std::system_error if none can be had, or afforded for speed alone.
template <class Body>
std::thread quiet_thread(Body&& body, ThreadNeed need = ThreadNeed::speed) {
  const QuietFloatingPoint floating_point;
  if (need == ThreadNeed::speed && is_short_of_addresses()) {
    throw std::system_error(std::make_error_code(std::errc::not_enough_memory));
  }
  const Unbound unbound;
  const BlockedSignals signals;
  return std::thread([own = std::forward<Body>(body)]() mutable {
    is_helper_thread = true;
    own();
  });
}

/// The drop-in's handle, or null if it is not in this process.
void* loaded_dropin();

}  // namespace breakeven::system

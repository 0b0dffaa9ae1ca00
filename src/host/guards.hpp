#pragma once

#include <cfenv>
#include <functional>
#include <thread>
#include <utility>

#include <csignal>

// Scopes that keep the library from disturbing the program around it.
namespace breakeven::host {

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

/// Starts a thread that takes no signals and raises no floating-point traps.
template <class Body>
std::thread quiet_thread(Body&& body) {
  const BlockedSignals signals;
  const QuietFloatingPoint floating_point;
  return std::thread(std::forward<Body>(body));
}

/// Calls `body` with each number below `count`: 0 on this thread and the others on quiet threads of
/// their own, or afterwards if no more threads can be had. `body` must not throw.
void run_together(std::size_t count, const std::function<void(std::size_t)>& body);

/// The drop-in's handle, or null if it is not in this process.
void* loaded_dropin();

/// Changes in the child of every fork(), where other threads and their locks are gone.
unsigned fork_generation();

}  // namespace breakeven::host

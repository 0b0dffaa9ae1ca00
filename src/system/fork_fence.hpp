#pragma once

#include "system/uncancellable.hpp"

#include <unistd.h>

#include <atomic>

namespace breakeven::system {

/// A scope that no other thread's fork() cuts through. A child would inherit the dynamic loader's
/// locks and half of a library.
///
/// Each binary has a fence of its own, and has the three functions called around every fork.
/// Neither side waits for ever, since the other may be waiting for a lock of the program's.
class ForkFence {
 public:
  ForkFence() {
    for (int waited = 0; ++scopes, forks > own_forks && own_scopes == 0 && waited < patience;
         ++waited) {
      --scopes;
      pause();
    }
    ++own_scopes;
  }
  ForkFence(const ForkFence&) = delete;
  ForkFence& operator=(const ForkFence&) = delete;

  ~ForkFence() {
    --own_scopes;
    --scopes;
  }

  /// A fork that is still waiting keeps nobody out: whoever is inside may depend on them.
  static void before_fork() {
    const Uncancellable uncancellable;
    for (int waited = 0; ++forks, scopes > own_scopes && waited < patience; ++waited) {
      --forks;
      pause();
    }
    ++own_forks;
  }

  static void after_fork_in_parent() {
    --own_forks;
    --forks;
  }

  static void after_fork_in_child() {
    forks = own_forks = 0;
    scopes = own_scopes;
  }

 private:
  /// In pauses: about five seconds.
  static constexpr int patience = 10000;
  static void pause() { usleep(500); }

  static inline constinit std::atomic<int> scopes{0};
  static inline constinit std::atomic<int> forks{0};
  static inline constinit thread_local int own_scopes = 0;
  static inline constinit thread_local int own_forks = 0;

  Uncancellable uncancellable_;
};

}  // namespace breakeven::system

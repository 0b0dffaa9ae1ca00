#pragma once

#include "system/uncancellable.hpp"

namespace breakeven::fleet {

/// Permission to use a back end. Its libraries tear themselves down in exit(), so exit() first
/// waits for the passes that are out, and after that gives one only to a thread that has one.
class ExitPass {
 public:
  ExitPass();
  ExitPass(const ExitPass&) = delete;
  ExitPass& operator=(const ExitPass&) = delete;
  ~ExitPass();

  explicit operator bool() const { return granted_; }

  /// If it was refused, does what the function of this name does.
  void wait_out_exit() const;

 private:
  system::Uncancellable uncancellable_;
  bool granted_;
};

/// Call after loading libraries: exit handlers run last first, so this one then runs before theirs.
void close_gate_at_exit();

/// For a call that was refused a pass. The BLAS that it would turn to is about to shut down too, so
/// a thread other than the exiting one waits for the process to end. It gives up two seconds into
/// the exit, since a handler may be joining it. It must hold no granted pass.
void wait_out_exit();

/// Made as a call begins. An exit waits for the same start or attempt that may hold the call up, so
/// the call would turn to the BLAS just as that shuts down, where without us it would be over.
class ExitWatch {
 public:
  ExitWatch();

  /// If an exit has begun since, waits two seconds for the process to end, once.
  void give_way();

 private:
  bool has_seen_exit_;
};

}  // namespace breakeven::fleet

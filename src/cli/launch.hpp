#pragma once

#include "cli/commands.hpp"

#include <filesystem>
#include <string>

namespace breakeven::cli {

/// Replaces this process with the program, under the drop-in. If it cannot be run, it exits as a
/// shell does: 127 if it was not found, else 126.
[[noreturn]] void exec_with_dropin(const Command& program);

/// Has the programs that are started afterwards time the heavy routines that are not routed.
void preload_watch();

/// Gives ScaLAPACK, in the programs that are started afterwards, panels of this width.
void preload_panel(int width);

/// Runs the program as a child, passes signals on to it, and returns its wait status.
int run_with_dropin(const Command& program);

/// Whether a wait status is that of a program that was not found, or could not be executed.
bool could_not_run(int status);

/// Returns the exit code in a wait status, or dies of the signal in it.
int end_like(int status);

/// An empty file that only this user can read, removed at the end of the scope.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Why it cannot grow, as in a full folder; empty if it can. This adds blank lines to it.
  [[nodiscard]] std::string why_full() const;

 private:
  std::string path_;
};

}  // namespace breakeven::cli

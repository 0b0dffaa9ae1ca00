#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <string>

// What tells one program from another across runs. The drop-in uses it too, so nothing here throws.
namespace breakeven::system {

struct Program {
  /// A hash of the executable and its script, and of no other argument.
  std::uint64_t key = 0;
  /// settings_hash() at launch.
  std::uint64_t settings = 0;
  /// The process that was launched, and not one that was forked from it.
  pid_t pid = 0;
  std::chrono::steady_clock::time_point launch{};

  /// This process, as if it had been launched now.
  [[nodiscard]] static Program identify();

  /// Exists if the program's last run had something to gain. Empty if there is no cache.
  [[nodiscard]] std::string early_marker() const;
};

/// Of the variables that bear on which device starts, and how.
std::uint64_t settings_hash();

/// breakeven's folder in the user's cache; empty if there is none.
std::string cache_folder();

/// The path of a file of what earlier runs showed; empty if there is no cache.
std::string history_file(std::uint64_t key, const char* extension);

}  // namespace breakeven::system

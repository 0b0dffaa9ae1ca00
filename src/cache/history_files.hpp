#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// The files in which one run leaves what it has learned for the next. They are a cache: one that
// cannot be read or written is no error, and of two that are written at once, one is kept whole.
namespace breakeven::cache {

inline constexpr std::chrono::days history_life{30};

/// The file for one setting; empty if there is no cache.
std::string history_file(std::uint64_t setting);

/// Empty if the file is missing, damaged or too old.
std::optional<std::string> read_history(const std::string& file);

/// Also removes the oldest files, if there are too many.
void write_history(const std::string& file, std::string_view contents);

}  // namespace breakeven::cache

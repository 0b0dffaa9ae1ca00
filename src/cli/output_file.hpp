#pragma once

#include <filesystem>
#include <string_view>

namespace breakeven::cli {

/// Whether it is `-`, or any name of what the standard output is open on.
bool is_standard_output(const std::filesystem::path& file);

/// Replaces a file whole, or throws Error and leaves it as it was. It follows links and keeps the
/// file's permissions. A pipe, a device or the standard output is written to instead.
void write_output(const std::filesystem::path& file, std::string_view text);

}  // namespace breakeven::cli

#pragma once

#include <filesystem>
#include <string_view>

namespace breakeven::cli {

/// Replaces a file whole, or throws Error and leaves it as it was. It follows links and keeps the
/// file's permissions. A pipe or a device is written to instead.
void write_output(const std::filesystem::path& file, std::string_view text);

}  // namespace breakeven::cli

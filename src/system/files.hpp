#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace breakeven::system {

/// Gives `file` these contents in one step, so that no reader sees a part. Makes its folder.
std::error_code replace_file(const std::filesystem::path& file, std::string_view contents);

}  // namespace breakeven::system

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace breakeven::system {

/// Gives `file` these contents in one step, so that no reader sees a part. Makes its folder.
std::error_code replace_file(const std::filesystem::path& file, std::string_view contents);

/// breakeven's folder in the user's cache; empty if there is none.
std::filesystem::path cache_folder();

/// What errno says.
std::string last_error();

}  // namespace breakeven::system

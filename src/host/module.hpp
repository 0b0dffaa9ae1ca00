#pragma once

#include <filesystem>
#include <string_view>

namespace breakeven::host {

/// Where the module with this name is: in the `breakeven` folder beside the library.
std::filesystem::path module_path(std::string_view name);

/// For a program that holds these layers itself, and is not beside the library: names the library
/// by an address inside it. Must come before any other thread uses module_path().
void find_modules_beside(const void* address);

/// Opens a shared object outside the global scope, for good, and returns one of its symbols.
/// Throws Error with the loader's message.
void* load_symbol(const std::filesystem::path& file, const char* symbol);

}  // namespace breakeven::host

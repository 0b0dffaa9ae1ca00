#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::system {

/// Whether this code is in the build of the library that the drop-in opens, which has a C++ runtime
/// sealed inside it.
bool is_sealed_core();

/// The folder `breakeven` beside the library, which holds the modules and the server.
const std::filesystem::path& module_folder();

std::filesystem::path module_path(std::string_view name);

/// For a program that holds these layers itself, and is not beside the library. The second names
/// the library by an address inside it. Either must come before any other thread uses
/// module_folder().
void find_modules_in(const std::filesystem::path& folder);
void find_modules_beside(const void* address);

/// dlopen() outside the global scope, safe from other threads' forks. Whatever the library's
/// constructors do to this thread's affinity is undone.
void* open_library(const char* file, int flags);

/// Opens a module for good, with every symbol bound, and returns its entry point. Throws Error with
/// the cause, as for a module that was built for another release.
void* load_entry(const std::filesystem::path& file, const char* entry);

/// The files of the shared libraries in this process, in load order.
std::vector<std::string> loaded_libraries();

}  // namespace breakeven::system

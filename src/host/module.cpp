#include "host/module.hpp"

#include <breakeven/errors.hpp>

#include <dlfcn.h>

#include <string>

namespace breakeven::host {
namespace {

std::filesystem::path folder_holding(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  std::error_code ignored;
  return std::filesystem::canonical(info.dli_fname, ignored).parent_path();
}

// Found while loading: the name may be relative, and the program may change directory later.
auto* const library_folder =
    new std::filesystem::path(folder_holding(reinterpret_cast<void*>(&folder_holding)));

}  // namespace

std::filesystem::path module_path(std::string_view name) {
  return *library_folder / "breakeven" / (std::string(name) + ".so");
}

void find_modules_beside(const void* address) { *library_folder = folder_holding(address); }

void* load_symbol(const std::filesystem::path& file, const char* symbol) {
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  void* address = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (address == nullptr) {
    const char* message = dlerror();
    throw Error(message == nullptr ? "cannot load " + file.string() : message);
  }
  return address;
}

}  // namespace breakeven::host

#include "system/module.hpp"

#include "system/affinity.hpp"
#include "system/fork_fence.hpp"
#include "system/image.hpp"

#include <breakeven/errors.hpp>

#include <dlfcn.h>

namespace breakeven::system {
namespace {

std::filesystem::path file_holding(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  std::error_code ignored;
  return std::filesystem::canonical(info.dli_fname, ignored);
}

std::filesystem::path own_file() { return file_holding(reinterpret_cast<void*>(&own_file)); }

// Found while loading: the name may be relative, and the program may change directory later.
auto* const modules =
    new std::filesystem::path(is_sealed_core() ? own_file().parent_path().parent_path()
                                               : own_file().parent_path() / "breakeven");

}  // namespace

bool is_sealed_core() { return own_file().filename() == BREAKEVEN_SEALED_CORE; }

const std::filesystem::path& module_folder() { return *modules; }

std::filesystem::path module_path(std::string_view name) {
  return *modules / (std::string(name) + ".so");
}

void find_modules_in(const std::filesystem::path& folder) { *modules = folder; }

void find_modules_beside(const void* address) {
  find_modules_in(file_holding(address).parent_path() / "breakeven");
}

void* open_library(const char* file, int flags) {
  const ForkFence fence;
  const Unbound unbound;
  return dlopen(file, flags | RTLD_LOCAL);
}

void* load_entry(const std::filesystem::path& file, const char* entry) {
  void* handle = open_library(file.c_str(), RTLD_NOW | RTLD_NODELETE);
  if (handle == nullptr) {
    const char* message = dlerror();
    throw Error(message == nullptr ? "cannot load " + file.string() : message);
  }
  void* address = dlsym(handle, entry);
  if (address == nullptr) {
    dlerror();
    throw Error(file.string() + " was not built for this release of breakeven: it has no " + entry);
  }
  return address;
}

std::vector<std::string> loaded_libraries() {
  const ForkFence fence;
  std::vector<std::string> files;
  each_image([&](const Image& image) {
    if (*image.path() != '\0') {
      files.emplace_back(image.path());
    }
  });
  return files;
}

}  // namespace breakeven::system

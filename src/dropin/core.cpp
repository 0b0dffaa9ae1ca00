#include "dropin/core.hpp"

#include <dlfcn.h>

#include <filesystem>

namespace breakeven::dropin {
namespace {

constinit std::atomic<const Bridge*> loaded{nullptr};

/// Opens libbreakeven, outside the global scope: the copy beside this library, or else by name.
const Bridge* load_core() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&load_core), &info);
  std::error_code ignored;
  const auto beside =
      std::filesystem::canonical(info.dli_fname, ignored).parent_path() / BREAKEVEN_SONAME;
  for (const char* file : {beside.c_str(), BREAKEVEN_SONAME}) {
    if (void* library = dlopen(file, RTLD_LAZY | RTLD_LOCAL)) {
      void* entry = dlsym(library, "breakeven_bridge");
      return entry == nullptr ? nullptr : reinterpret_cast<decltype(&breakeven_bridge)>(entry)();
    }
  }
  return nullptr;
}

}  // namespace

const Bridge* core() {
  if (loaded == nullptr) {
    loaded = load_core();
  }
  return loaded;
}

const Bridge* opened_core() { return loaded; }

}  // namespace breakeven::dropin

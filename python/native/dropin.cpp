#include "python/native/dropin.hpp"

#include "basics/formatted.hpp"
#include "basics/made_once.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace breakeven::python {
namespace {

/// The package's own, in `lib` beside this module.
std::string shipped_dropin() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(shipped_dropin), &self);
  const std::string path = self.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + "lib/" BREAKEVEN_DROPIN_SONAME;
}

}  // namespace

void* open_dropin(bool shared) {
  const int flags = RTLD_NOW | (shared ? RTLD_GLOBAL : RTLD_LOCAL);
  void* handle = dlopen(BREAKEVEN_DROPIN_SONAME, flags | RTLD_NOLOAD);
  if (handle == nullptr) {
    handle = dlopen(shipped_dropin().c_str(), flags);
  }
  if (handle == nullptr) {
    throw std::runtime_error(formatted("breakeven cannot load its drop-in: {}", dlerror()));
  }
  return handle;
}

const dropin::Takeover& takeover() {
  return *made_once([] {
    void* entry = dlsym(open_dropin(), BREAKEVEN_TAKEOVER_ENTRY_NAME);
    if (entry == nullptr) {
      throw std::runtime_error(
          "this program has loaded the drop-in of another release of breakeven; take that out of "
          "LD_PRELOAD, or start it with `python -m breakeven`");
    }
    return reinterpret_cast<decltype(&BREAKEVEN_TAKEOVER_ENTRY)>(entry)();
  });
}

}  // namespace breakeven::python

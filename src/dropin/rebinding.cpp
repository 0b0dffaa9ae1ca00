#include "dropin/rebinding.hpp"

#include "dropin/objects.hpp"

#include <dlfcn.h>

namespace breakeven::dropin {
namespace {

struct Rebound {
  std::string path;
  std::string name;
  void* function;
  const Rebound* next = nullptr;
};

constinit std::atomic<const Rebound*> rebound{nullptr};

/// Only these can be names of a BLAS, which spares nearly every look-up.
bool may_be_routine(std::string_view name) {
  return name.starts_with("cblas_") || name.starts_with("scipy_") ||
         (name.ends_with('_') && name.find_first_of("sdcz") == 0);
}

}  // namespace

void rebind_loaded_libraries(void* dropin) {
  const Image own = own_image();
  for (const LoadedObject& object : loaded_objects()) {
    // The handle keeps it loaded meanwhile.
    void* handle = object.path.empty() ? nullptr : object.pin();
    if (handle == nullptr) {
      continue;
    }
    if (const auto image = image_at(object.code.first())) {
      image->each_import([&](const Image::Import& import) {
        void* ours = may_be_routine(import.name) ? dlsym(dropin, import.name) : nullptr;
        // A null slot is a weak symbol that is missing. A lazy one is still the loader's to bind.
        void* now = own.holds(ours) ? *import.slot : nullptr;
        if (now != nullptr && !own.holds(now) && (now == import.own || !image->holds(now))) {
          push(rebound, new Rebound{object.path, import.name, now});
          image->redirect(import, ours);
        }
      });
    }
    release_handle(handle);
  }
  dlerror();  // The program must not find our failed look-ups there.
}

void* binding_before(const std::string& path, const char* name) {
  const Rebound* entry = rebound;
  while (entry != nullptr && (entry->name != name || entry->path != path)) {
    entry = entry->next;
  }
  return entry != nullptr ? entry->function : nullptr;
}

}  // namespace breakeven::dropin

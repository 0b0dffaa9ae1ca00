#include "python/native/rebind.hpp"

#include "dropin/image.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::python {
namespace {

using dropin::Image;

/// Only these can be names of a BLAS, which spares nearly every look-up.
bool may_be_routine(std::string_view name) {
  return name.starts_with("cblas_") || name.starts_with("scipy_") ||
         (name.ends_with('_') && name.find_first_of("sdcz") == 0);
}

}  // namespace

void rebind_to(void* dropin) {
  std::vector<std::pair<std::string, Image>> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        static_cast<decltype(objects)*>(list)->emplace_back(info->dlpi_name, Image(*info));
        return 0;
      },
      &objects);
  const void* landmark = dlsym(dropin, "breakeven_last_error");
  const Image own = std::ranges::find_if(objects, [&](const auto& named) {
                      return named.second.holds(landmark);
                    })->second;
  for (const auto& [file, object] : objects) {
    // The handle keeps it loaded meanwhile.
    void* handle = file.empty() ? nullptr : dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) {
      continue;
    }
    object.each_import([&, &importer = object](const Image::Import& import) {
      void* ours = may_be_routine(import.name) ? dlsym(dropin, import.name) : nullptr;
      // A null slot is a weak symbol that is missing.
      if (void* now = ours == nullptr ? nullptr : *import.slot;
          now != nullptr && now != ours && own.holds(ours)) {
        importer.redirect(import, ours);
      }
    });
    dlclose(handle);
  }
  dlerror();  // The program must not find our failed look-ups there.
}

}  // namespace breakeven::python

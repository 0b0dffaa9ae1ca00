// Looks at each library as it is loaded, and puts doors between it and the functions that
// preloading does not reach: those that libblastrampoline looks up, and MKL's under its other
// names.
#include "dropin/doors.hpp"
#include "dropin/image.hpp"
#include "dropin/objects.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <optional>
#include <vector>

namespace breakeven::dropin {
namespace {

/// Libraries are initialized one at a time, under the loader's lock.
constinit bool is_constructed = false;
constinit bool has_mkl = false;

std::optional<Image> image_at(const void* address) {
  struct Search {
    const void* address;
    std::optional<Image> found;
  } search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
        auto& [wanted, found] = *static_cast<Search*>(data);
        if (const Image image(*info); image.holds(wanted)) {
          found = image;
        }
        return found ? 1 : 0;
      },
      &search);
  return search.found;
}

bool is_mkl(const Image& image) { return image.soname().starts_with("libmkl_"); }

void* look_up_door(void* handle, const char* name) { return door_to(name, dlsym(handle, name)); }

/// It fills its table from whichever BLAS it is given, with dlsym(), and may do so again.
void serve_trampoline(const Image& image) {
  image.each_import([&](const Image::Import& import) {
    if (std::string_view(import.name) == "dlsym") {
      image.redirect(import, reinterpret_cast<void*>(&look_up_door));
    }
  });
}

/// What the loader has bound an import to, or will at its first call. May be null.
void* definition_of(const Image& image, const Image::Import& import) {
  if (!image.holds(*import.slot)) {
    return *import.slot;
  }
  // Unlike RTLD_DEFAULT, the program's handle does not keep what it finds from being unloaded.
  static constinit void* program = nullptr;
  program = program != nullptr ? program : dlopen(nullptr, RTLD_LAZY);
  void* function = dlsym(program, import.name);
  function = function != nullptr ? function : import.own;
  return function != nullptr ? function : LoadedObject{image.path(), {}}.find(import.name);
}

/// MKL is such a caller itself: its LAPACKE and CBLAS import its own Fortran routines.
void serve_caller_of_mkl(const Image& image) {
  image.each_import([&](const Image::Import& import) {
    void* function = has_doors(import.name) ? definition_of(image, import) : nullptr;
    if (const auto owner = function != nullptr ? image_at(function) : std::nullopt;
        owner && is_mkl(*owner)) {
      image.redirect(import, door_to(import.name, function));
    }
  });
  dlerror();  // The program must not find our failed look-ups there.
}

void serve(std::span<const Image> images) {
  const int saved_errno = errno;
  has_mkl = has_mkl || std::ranges::any_of(images, is_mkl);
  for (const Image& image : images) {
    if (image.soname().starts_with("libblastrampoline")) {
      serve_trampoline(image);
    } else if (has_mkl) {
      serve_caller_of_mkl(image);
    }
  }
  errno = saved_errno;
}

[[gnu::noinline]] void serve_library_at(const void* address) {
  if (const std::optional<Image> image = image_at(address)) {
    serve({&*image, 1});
  }
}

[[gnu::constructor]] void serve_loaded_libraries() {
  std::vector<Image> images;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        static_cast<std::vector<Image>*>(list)->emplace_back(*info);
        return 0;
      },
      &images);
  serve(images);
  is_constructed = true;
}

}  // namespace
}  // namespace breakeven::dropin

/// The C library's start-up code in every library calls this profiler's hook, if the process has
/// one: after the library is relocated, and before its constructors. A definition of dlopen() could
/// not serve, since that searches the paths of whichever library calls it. The first calls come
/// before a sanitizer has started.
extern "C" [[gnu::no_sanitize("address", "thread")]] BREAKEVEN_API void __gmon_start__() {
  if (breakeven::dropin::is_constructed) {
    breakeven::dropin::serve_library_at(__builtin_return_address(0));
  }
}

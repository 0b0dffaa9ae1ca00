// Looks at each library as it is loaded, and puts doors between it and the functions that
// preloading does not reach: those that libblastrampoline looks up, and MKL's under its other
// names. A plug-in gets doors for the exported names too, which keep it to its own library.
// NVIDIA's driver shows that the program is about to want a card for itself.
#include "dropin/core.hpp"
#include "dropin/doors.hpp"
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

bool is_mkl(const Image& image) { return image.soname().starts_with("libmkl_"); }

bool is_trampoline(const Image& image) { return image.soname().starts_with("libblastrampoline"); }

/// A library that is linked to the trampoline leads back to that. It must recognize its own address
/// there, or it would forward to itself for ever.
void* look_up_door(void* handle, const char* name) {
  void* function = dlsym(handle, name);
  const auto owner = function != nullptr && has_doors(name) ? image_at(function) : std::nullopt;
  return owner && !is_trampoline(*owner) ? door_to(name, function) : function;
}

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
}

/// Plug-ins may each have a library of their own, even with integers of another width. An exported
/// symbol tells them apart by the return address, which a tail call does not leave. So each gets a
/// door to the function that the loader would have bound it to.
void serve_plugin(const Image& image) {
  const Image own = own_image();
  void* handle = nullptr;
  image.each_import([&](const Image::Import& import) {
    if (import.own != nullptr || !std::string_view(import.name).ends_with('_') ||
        !has_doors(import.name) || !own.holds(definition_of(image, import))) {
      return;
    }
    void* function = dlsym(RTLD_NEXT, import.name);
    if (function == nullptr) {
      handle = handle != nullptr ? handle : LoadedObject{image.path(), {}}.pin();
      function = handle != nullptr ? dlsym(handle, import.name) : nullptr;
    }
    if (void* door = own.holds(function) ? function : door_to(import.name, function);
        door != function) {
      image.redirect(import, door);
    }
  });
  if (handle != nullptr) {
    release_handle(handle);
  }
}

void serve(std::span<const Image> images) {
  const int saved_errno = errno;
  has_mkl = has_mkl || std::ranges::any_of(images, is_mkl);
  for (const Image& image : images) {
    if (const Bridge* bridge =
            image.soname().starts_with("libcuda.so") ? core_for_now() : nullptr) {
      bridge->claim_cards();
    }
    if (is_trampoline(image)) {
      serve_trampoline(image);
      continue;
    }
    if (is_constructed) {
      serve_plugin(image);
    }
    if (has_mkl) {
      serve_caller_of_mkl(image);
    }
  }
  dlerror();  // The program must not find our failed look-ups there.
  errno = saved_errno;
}

[[gnu::noinline]] void serve_library_at(const void* address) {
  if (const std::optional<Image> image = image_at(address)) {
    serve({&*image, 1});
  }
}

[[gnu::constructor]] void serve_loaded_libraries() {
  serve(loaded_images());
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

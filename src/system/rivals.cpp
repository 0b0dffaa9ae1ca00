#include "system/rivals.hpp"

#include "basics/made_once.hpp"
#include "system/fork_fence.hpp"
#include "system/image.hpp"
#include "system/uncancellable.hpp"

#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <cstdarg>

namespace breakeven::system {
namespace {

using Ioctl = int (*)(int, unsigned long, ...);
using ForeignCall = void (*)(void*, Ioctl, void*, void**);

constinit std::atomic<void (*)()> on_handshake{nullptr};
constinit std::atomic<Ioctl> next_ioctl{nullptr};
constinit std::atomic<ForeignCall> next_foreign_call{nullptr};

/// The kernel reads 32 bits of a request, and a script may have passed no more.
int noticed_ioctl(int descriptor, unsigned long request, ...) {
  std::va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (static_cast<std::uint32_t>(request) == UFFDIO_API) {
    const Uncancellable uncancellable;
    const int saved_errno = errno;
    on_handshake.load()();
    errno = saved_errno;
  }
  return next_ioctl.load()(descriptor, request, argument);
}

/// A script may have looked ioctl() up already, and calls it through libffi.
void noticed_foreign_call(void* signature, Ioctl function, void* result, void** arguments) {
  next_foreign_call.load()(signature, function == next_ioctl ? noticed_ioctl : function, result,
                           arguments);
}

/// Puts `replacement` wherever the loader has a function's address: in the table of the library
/// that defines it, for every later look-up, and in the imports that are bound already. Defining
/// the name would serve only if we were loaded first, and would touch programs that are never
/// watched.
template <class Function>
void divert(std::string_view name, Function replacement, std::atomic<Function>& next) {
  void* const ours = reinterpret_cast<void*>(replacement);
  void* original = nullptr;
  find_image([&](const Image& image) {
    if (original = image.definition(name); original != nullptr) {
      next = reinterpret_cast<Function>(original);
      image.redefine(name, ours);
    }
    return original != nullptr;
  });
  if (original == nullptr) {
    return;
  }
  each_image([&](const Image& image) {
    image.each_import([&](const Image::Import& import) {
      if (*import.slot == original && !image.is_being_bound(import)) {
        image.redirect(import, ours);
      }
    });
  });
}

}  // namespace

void before_any_userfaultfd(void (*give_way)()) {
  made_once([&] {
    const ForkFence fence;
    on_handshake = give_way;
    divert<Ioctl>("ioctl", noticed_ioctl, next_ioctl);
    divert<ForeignCall>("ffi_call", noticed_foreign_call, next_foreign_call);
    return true;
  });
}

}  // namespace breakeven::system

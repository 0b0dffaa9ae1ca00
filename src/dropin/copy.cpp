#include "dropin/copy.hpp"

#include "system/uncancellable.hpp"

#include <cerrno>
#include <tuple>

namespace breakeven::dropin {

void forward_with_more(void* function, void* n, void* x, void* incx, void* y, void* incy,
                       std::va_list more) {
  std::array<void*, 7> words{};
  for (void*& word : words) {
    word = va_arg(more, void*);
  }
  std::apply(
      [&](auto... rest) {
        forward(function, std::index_sequence<>{}, n, x, incx, y, incy, rest...);
      },
      words);
}

void copy_long(const Binding& binding, const void* caller, ScalarType scalar, void* n, void* x,
               void* incx, void* y, void* incy) {
  const auto own_call = [&] {
    forward(binding.function, std::index_sequence<>{}, n, x, incx, y, incy);
    return Index{0};
  };
  const auto integer = [&](void* address) { return load_integer(address, binding.library->wide); };
  const StridedCopy copy{.scalar = scalar,
                         .count = integer(n),
                         .from = static_cast<const std::byte*>(x),
                         .from_stride = integer(incx),
                         .to = static_cast<std::byte*>(y),
                         .to_stride = integer(incy)};
  // Copies alone never open the core.
  const Bridge* bridge = opened_core();
  if (bridge == nullptr || copy.from_stride == copy.to_stride || is_nested(caller)) {
    own_call();
    return;
  }
  const system::Uncancellable uncancellable;
  const int saved_errno = errno;
  bridge->copy(current_settings, copy, OwnCall::of(own_call));
  errno = saved_errno;
}

}  // namespace breakeven::dropin

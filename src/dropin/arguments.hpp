#pragma once

#include "host/fortran_words.hpp"
#include "routines/family.hpp"

#include <cstdint>

namespace breakeven::dropin {

enum class Interface : std::uint8_t { fortran, cblas };

/// CblasLeft; CblasRight follows it.
inline constexpr std::int32_t cblas_left = 141;

inline Index load_integer(const void* address, bool wide) {
  return wide ? *static_cast<const std::int64_t*>(address)
              : *static_cast<const std::int32_t*>(address);
}

inline void store_integer(void* address, bool wide, Index value) {
  Pivots{address, wide}.set(0, value);
}

/// Whether CBLAS passes the value itself where Fortran passes its address.
constexpr bool is_by_value(Argument argument, ScalarType scalar) {
  return argument.role != Role::operand &&
         (argument.role != Role::coefficient || !is_complex(scalar));
}

/// Where each of a caller's arguments is, in the order of its routine's spec.
struct CallerArguments {
  Interface interface;
  Family family;
  bool wide;
  /// CBLAS's first argument; null for Fortran.
  const void* layout;
  host::FortranWords addresses;

  /// -1 if the routine has no such argument in this type.
  [[nodiscard]] int position(Argument wanted) const {
    int next = 0;
    for (const Argument argument : describe(family.routine).arguments) {
      if (argument.is_passed_in(family.scalar)) {
        if (argument == wanted) {
          return next;
        }
        ++next;
      }
    }
    return -1;
  }

  [[nodiscard]] bool has(Argument argument) const { return position(argument) >= 0; }

  /// Null if it has none.
  [[nodiscard]] void* address(Argument argument) const {
    const int at = position(argument);
    return at < 0 ? nullptr : addresses[at];
  }

  [[nodiscard]] Index integer(Argument argument) const {
    return load_integer(address(argument), wide);
  }

  /// A real number in the call's precision.
  [[nodiscard]] double real_at(const void* address, int index = 0) const {
    return is_single(family.scalar) ? static_cast<const float*>(address)[index]
                                    : static_cast<const double*>(address)[index];
  }

  /// Calls a Fortran function with these.
  void pass_to(void* function) const {
    addresses.call(function, flag_count(describe(family.routine).arguments));
  }
};

}  // namespace breakeven::dropin

#pragma once

#include "routines/family.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <utility>

// Reads a caller's arguments into a Call, following the routine's description.
namespace breakeven::dropin {

enum class Interface : std::uint8_t { fortran, cblas };

/// A pointer or a by-value integer of either width: each takes one register or stack slot, and is
/// passed on as it came.
using Word = std::intptr_t;

template <ScalarType S>
using RealOf = std::conditional_t<is_single(S), float, double>;

/// The C type of argument number `I`. CBLAS starts with the layout, and takes real scalars by
/// value.
template <Interface In, Routine R, ScalarType S>
struct Signature {
  static constexpr std::string_view arguments = describe(R).arguments;

  /// The description's character for an argument; 'L' for the layout.
  static constexpr char role(std::size_t i) {
    if (In == Interface::fortran) {
      return arguments[i];
    }
    return i == 0 ? 'L' : arguments[i - 1];
  }

  static constexpr bool is_real(char c) {
    return c == 'X' || c == 'Y' || (!is_complex(S) && (c == 'x' || c == 'y'));
  }

  static constexpr std::size_t count = arguments.size() + (In == Interface::cblas ? 1 : 0);

  template <std::size_t I>
  using Type = std::conditional_t<In == Interface::cblas && is_real(role(I)), RealOf<S>, Word>;
};

template <class T>
T* pointer(Word word) {
  return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

inline Index load_integer(Word address, bool wide) {
  return wide ? *pointer<std::int64_t>(address) : *pointer<std::int32_t>(address);
}

inline void store_integer(Word address, bool wide, Index value) {
  Pivots{pointer<void>(address), wide}.set(0, value);
}

struct Decoded {
  Call call;
  bool row_major = false;
  /// False once an argument is seen that the caller's library should refuse.
  bool valid = true;
  Word info = 0;
  Word work = 0;
  Index work_size = 0;
};

/// Fortran looks at a flag's first letter, in either case. CBLAS numbers them from `first`.
template <Interface In, class Flag>
void read_flag(Decoded& out, Flag& flag, Word word, std::string_view letters, int first) {
  const std::size_t position =
      In == Interface::fortran
          ? letters.find(static_cast<char>(*pointer<char>(word) & ~0x20))
          : static_cast<std::uint32_t>(word) - static_cast<std::uint32_t>(first);
  out.valid = out.valid && position < letters.size();
  flag = out.valid ? static_cast<Flag>(letters[position]) : flag;
}

template <Interface In>
Index read_integer(Word word, bool wide) {
  if constexpr (In == Interface::fortran) {
    return load_integer(word, wide);
  } else {
    return wide ? word : static_cast<std::int32_t>(word);
  }
}

template <ScalarType S, bool IsReal, class Value>
std::complex<double> read_scalar(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return value;
  } else {
    const auto* parts = pointer<RealOf<S>>(value);
    return {parts[0], IsReal ? 0 : parts[1]};
  }
}

template <Interface In, ScalarType S, char Role, bool IsReal, class Value>
void read_argument(Decoded& out, Value value, bool wide) {
  Call& call = out.call;
  if constexpr (Role == 'x' || Role == 'X' || Role == 'y' || Role == 'Y') {
    (Role == 'x' || Role == 'X' ? call.alpha : call.beta) = read_scalar<S, IsReal>(value);
  } else if constexpr (Role == 'L') {
    char layout = 'C';
    read_flag<In>(out, layout, value, "RC", 101);
    out.row_major = layout == 'R';
  } else if constexpr (Role == 'T' || Role == 't') {
    read_flag<In>(out, Role == 'T' ? call.trans_a : call.trans_b, value, "NTC", 111);
  } else if constexpr (Role == 'U') {
    read_flag<In>(out, call.triangle, value, "UL", 121);
  } else if constexpr (Role == 'D') {
    read_flag<In>(out, call.diagonal, value, "NU", 131);
  } else if constexpr (Role == 'S') {
    read_flag<In>(out, call.from, value, "LR", 141);
  } else if constexpr (Role == 'm' || Role == 'n' || Role == 'k') {
    call.*size_member(Role) = read_integer<In>(value, wide);
  } else if constexpr (Role >= 'A' && Role <= 'C') {
    (call.*operand_members[Role - 'A']).data = pointer<std::byte>(value);
  } else if constexpr (Role >= 'a' && Role <= 'c') {
    (call.*operand_members[Role - 'a']).ld = read_integer<In>(value, wide);
  } else if constexpr (Role == 'P') {
    call.pivots = {pointer<void>(value), wide};
  } else if constexpr (Role == 'w') {
    out.work_size = read_integer<In>(value, wide);
  } else {
    static_assert(Role == 'W' || Role == 'I', "the drop-in cannot read this argument");
    (Role == 'W' ? out.work : out.info) = value;
  }
}

/// With `SizesOnly`, it reads just what the flops depend on.
template <Interface In, Routine R, ScalarType S, bool SizesOnly, class... Values>
Decoded decode(bool wide, Values... values) {
  using Sig = Signature<In, R, S>;
  static_assert(sizeof...(Values) == Sig::count);
  Decoded out{.call = {.routine = R, .scalar = S}};
  const auto read = [&]<std::size_t I>(std::integral_constant<std::size_t, I>, auto value) {
    constexpr char role = Sig::role(I);
    if constexpr (!SizesOnly || std::string_view("Smnk").find(role) != std::string_view::npos) {
      read_argument<In, S, role, Sig::is_real(role)>(out, value, wide);
    }
  };
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (read(std::integral_constant<std::size_t, I>{}, values), ...);
  }
  (std::index_sequence_for<Values...>{});
  return out;
}

/// Rewrites a row-major call in column-major terms, and applies the reference BLAS's and LAPACK's
/// argument checks. False if the library would refuse the call or only answer a query, or if an
/// output overlaps another operand.
bool normalize(Decoded& decoded);

}  // namespace breakeven::dropin

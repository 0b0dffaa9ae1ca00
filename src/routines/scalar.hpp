#pragma once

#include <breakeven/detail/operand.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <type_traits>

namespace breakeven {

using detail::ScalarType;

inline constexpr std::array scalar_types{ScalarType::s, ScalarType::d, ScalarType::c,
                                         ScalarType::z};

constexpr bool is_complex(ScalarType scalar) {
  return scalar == ScalarType::c || scalar == ScalarType::z;
}

constexpr bool is_single(ScalarType scalar) {
  return scalar == ScalarType::s || scalar == ScalarType::c;
}

constexpr Index element_bytes(ScalarType scalar) {
  return Index{is_single(scalar) ? 4 : 8} * (is_complex(scalar) ? 2 : 1);
}

/// The type of a scalar's real part.
constexpr ScalarType real_type(ScalarType scalar) {
  return is_single(scalar) ? ScalarType::s : ScalarType::d;
}

/// The gap between 1 and the next number.
constexpr double epsilon(ScalarType scalar) { return is_single(scalar) ? 0x1p-23 : 0x1p-52; }

constexpr char letter(ScalarType scalar) { return "sdcz"[static_cast<std::size_t>(scalar)]; }

/// Calls `visitor` with a zero of the C++ type that `scalar` names.
template <class Visitor>
decltype(auto) with_scalar(ScalarType scalar, Visitor&& visitor) {
  switch (scalar) {
    case ScalarType::s:
      return visitor(float{});
    case ScalarType::c:
      return visitor(std::complex<float>{});
    case ScalarType::z:
      return visitor(std::complex<double>{});
    default:
      return visitor(double{});
  }
}

/// alpha and beta travel as complex doubles, which hold all four types exactly.
template <Scalar T>
T narrow(std::complex<double> value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return static_cast<T>(value);
  }
}

/// std::conj, except that a real number stays real.
template <Scalar T>
T conjugate(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return std::conj(value);
  }
}

}  // namespace breakeven

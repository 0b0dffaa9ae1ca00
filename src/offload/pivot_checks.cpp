#include "offload/pivot_checks.hpp"

#include "offload/attempt.hpp"
#include "routines/routines.hpp"

#include <limits>

namespace breakeven::offload {

bool has_unusable_factors(const Call& call) {
  return with_scalar(call.scalar, [&]<class T>(T zero) {
    const bool pivoted = pivot_count(call) > 0;
    for (Index i = 0; i < call.n; ++i) {
      if ((call.diagonal == Diagonal::stored && call.a.as<T>()[i + i * call.a.ld] == zero) ||
          (pivoted && (call.pivots.get(i) < 1 || call.pivots.get(i) > call.n))) {
        return true;
      }
    }
    return false;
  });
}

bool is_negligible(double pivot, double scale, Index count, ScalarType scalar) {
  // Even one elimination step rounds several times.
  const double tolerance = static_cast<double>(count + 8) * epsilon(scalar) / 2;
  // Near underflow the two sides round differently too.
  const double least =
      is_single(scalar) ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  return !(pivot > tolerance * scale) || pivot < least / epsilon(scalar);
}

double require_sound_pivots(const Call& call, Storage diagonal, double largest_input) {
  double growth = 0;
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    const bool is_lu = has(call, Trait::lu);
    const Index count = is_lu ? pivot_count(call) : call.n;
    for (Index i = 0; i < count; ++i) {
      const double pivot = std::abs(diagonal.as<T>()[i * diagonal.ld]);
      const double value = is_lu ? pivot : pivot * pivot;
      const double scale = is_lu ? largest_input : std::real(call.a.as<T>()[i + i * call.a.ld]);
      if (is_negligible(value, scale, count, call.scalar)) {
        throw Unusual{Redo::negligible_pivot};
      }
      growth = is_lu ? std::max(growth, pivot / largest_input) : 0;
    }
  });
  // A random matrix's pivots grow by about √n / 2, and an orthogonal one's by up to about n.
  if (growth > 16 + 4 * static_cast<double>(call.n)) {
    throw Unusual{Redo::inaccurate_result};
  }
  return growth;
}

}  // namespace breakeven::offload

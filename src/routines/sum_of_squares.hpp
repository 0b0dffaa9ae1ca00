#pragma once

#include <cmath>

/// Marks a function that the device's kernels call too.
#ifdef __CUDACC__
#define BREAKEVEN_ON_BOTH_SIDES __host__ __device__
#else
#define BREAKEVEN_ON_BOTH_SIDES
#endif

namespace breakeven {

/// Blue's three sums, in which no square overflows or underflows. Start from `{}`.
struct SumOfSquares {
  double small;
  double middle;
  double large;

  BREAKEVEN_ON_BOTH_SIDES void add(double value) {
    const double size = fabs(value);
    if (size > 0x1p480) {
      large += (size * 0x1p-600) * (size * 0x1p-600);
    } else if (size < 0x1p-500) {
      small += (size * 0x1p600) * (size * 0x1p600);
    } else {
      middle += size * size;
    }
  }

  BREAKEVEN_ON_BOTH_SIDES void add(const SumOfSquares& other) {
    small += other.small;
    middle += other.middle;
    large += other.large;
  }

  /// A NaN, which is added to the middle sum, comes before an infinity.
  [[nodiscard]] BREAKEVEN_ON_BOTH_SIDES double root() const {
    return middle >= 0 ? hypot(hypot(sqrt(large) * 0x1p600, sqrt(middle)), sqrt(small) * 0x1p-600)
                       : middle;
  }
};

}  // namespace breakeven

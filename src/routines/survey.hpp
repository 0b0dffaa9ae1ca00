#pragma once

#include <cstdint>

namespace breakeven {

/// What a device has seen in the result of a product, from which the host can tell the
/// floating-point flags that its own BLAS would have raised.
struct Survey {
  std::int64_t has_non_finite = 0;
  std::int64_t has_subnormal = 0;
  /// The number of any one element with a part that is zero; negative if there is none.
  std::int64_t zero = -1;
};

}  // namespace breakeven

#pragma once

#include "host/executor.hpp"

namespace breakeven::host {

/// The `info` for an a, a b or a c that is not finite. LAPACK's own are far smaller.
inline constexpr Index non_finite_a = -1001;
inline constexpr Index non_finite_b = -1002;
inline constexpr Index non_finite_c = -1003;

/// Runs a decomposition whose inputs are Inputs::kept: a and a metric b stay as they are, an input
/// that is not finite is refused, and gels counts a column that is dependent to within rounding as
/// LAPACK counts one that is exactly so.
Index decompose_preserving(const Executor& executor, const Call& call);

}  // namespace breakeven::host

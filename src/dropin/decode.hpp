#pragma once

#include "dropin/arguments.hpp"

#include <optional>

namespace breakeven::dropin {

/// A caller's arguments as a Call, in column-major terms. Empty if the reference BLAS or LAPACK
/// would refuse them, leaving the work space aside; if an output overlaps another operand; or if a
/// decomposition has nothing to compute.
std::optional<Call> decode(const CallerArguments& arguments);

/// Whether a call that found `count` eigenvalues sets `isuppz`: only if it was asked for all the
/// vectors.
constexpr bool gives_supports(const Call& call, Index count) {
  return has(call, Trait::selects_values) && !is_values_only(call) &&
         call.eigen.spectrum.kind != Spectrum::Kind::interval && count == call.n;
}

}  // namespace breakeven::dropin

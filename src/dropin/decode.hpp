#pragma once

#include "dropin/arguments.hpp"

#include <optional>

namespace breakeven::dropin {

/// A caller's arguments as a Call, in column-major terms. Empty if the reference BLAS or LAPACK
/// would refuse them, leaving the work space aside; if an output overlaps another operand; if a
/// decomposition has nothing to compute; or if they ask for what only the host gives.
std::optional<Call> decode(const CallerArguments& arguments);

/// Whether a call that found `count` eigenvalues sets `isuppz`: only if it was asked for all the
/// vectors.
constexpr bool gives_supports(const Call& call, Index count) {
  return spec_of(call).arguments.contains(specs::isuppz) && !is_values_only(call) &&
         call.eigen.spectrum.kind != Spectrum::Kind::interval && count == call.n;
}

/// Whether a call sets `ifail`, for each vector that it finds.
constexpr bool gives_failures(const Call& call) {
  return spec_of(call).arguments.contains(specs::ifail) && !is_values_only(call);
}

}  // namespace breakeven::dropin

#pragma once

#include "routines/call.hpp"

namespace breakeven::offload {

/// Whether a solver that is given its factors would meet a zero on their diagonal, or a row
/// interchange that is out of range.
bool has_unusable_factors(const Call& call);

/// Whether a pivot among `count` is within that many roundings of `scale`, or near underflow.
bool is_negligible(double pivot, double scale, Index count, ScalarType scalar);

/// Throws Unusual if any of the `diagonal` (a row) of a new factorization is within rounding error
/// of zero: n roundings of the largest input for LU, and of its own input element for Cholesky.
/// There the host may find an exact zero, and its verdict is the one that callers expect. It also
/// throws if an LU's pivots have grown far beyond the input, and otherwise returns that growth.
/// `call.a` must still hold the input.
double require_sound_pivots(const Call& call, Storage diagonal, double largest_input);

}  // namespace breakeven::offload

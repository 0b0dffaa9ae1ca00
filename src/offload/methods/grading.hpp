#pragma once

#include "routines/call.hpp"

#include <span>

namespace breakeven::offload {

/// Whether an eigenproblem should be done again on the host, given its diagonal, the `values` that
/// the device found and the matrix's `norm`.
///
/// The device finds each eigenvalue to within a rounding error of the largest. LAPACK promises no
/// more, but when the diagonal falls steadily in the order in which it reduces the matrix, its QR
/// and MRRR drivers find even the smallest to nearly all their digits, and programs rely on that.
bool host_keeps_more_digits(const Call& call, std::span<const std::complex<double>> diagonal,
                            std::span<const double> values, double norm);

/// The same, erring towards yes, from only the diagonal's `spread` and the `least` of the values.
bool host_may_keep_more_digits(const Call& call, double spread, double least, double norm);

}  // namespace breakeven::offload

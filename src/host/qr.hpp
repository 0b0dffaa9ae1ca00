#pragma once

#include "host/executor.hpp"

#include <optional>

namespace breakeven::host {

/// The geqrf or geqp3 in a qr or pivoted_qr.
Routine factoring_of(const Call& call);

/// Either of those, from that and orgqr.
void explicit_qr(const Executor& executor, const Call& call);

/// The first column of a matrix that is a combination of those before it to within `slack` times
/// the rounding error, given the triangular factor of its QR. For an LQ's lower triangle, the first
/// such row. `length` is that of the matrix's columns (rows), and `order` their number.
std::optional<Index> first_dependent(Storage factor, Triangle triangle, Index order, Index length,
                                     ScalarType scalar, double slack = 1);

}  // namespace breakeven::host

#pragma once

#include "routines/routines.hpp"

#include <climits>

// Several of cuSOLVER's routines count elements and work space in ints. This says which calls stay
// within that. It needs no toolkit, so that tests can pose any size.
namespace breakeven::cuda {

/// What ormqr's work space holds for each row and column of c, as cuSOLVER 12.0 sizes it.
inline constexpr Index reflector_block = 256;

/// Whether Q is applied from the right to c's adjoint. From the left, ormqr takes a whole block for
/// each row, however narrow c is: 16 GiB for 8 million rows of FP64, and more rows it refuses.
constexpr bool reflects_adjoint(Index rows, Index cols) {
  return cols < reflector_block && rows > Index{1} << 20;
}

namespace counts {

/// More than the part of orgqr's and ormqr's work space that does not grow with the call.
constexpr double fixed = 1 << 17;

/// ormqr's work space, for k reflectors of length `order` and `width` vectors.
constexpr double reflection(Index order, Index k, Index width) {
  const Index blocks = k + width + (reflects_adjoint(order, width) ? 0 : order);
  return static_cast<double>(k) * static_cast<double>(order + k) +
         static_cast<double>(reflector_block * blocks) + fixed;
}

constexpr bool applies_q(const Call& call) {
  return call.routine == Routine::ormqr || has(call, Trait::least_squares) ||
         has(call, Trait::singular_values) || has(call, Trait::linpack);
}

constexpr bool can_decompose(const Call& call) {
  const Accesses access = accesses(call);
  const Index longer = std::max(access.a.rows, access.a.cols);
  const Index shorter = std::min(access.a.rows, access.a.cols);
  const auto fits = [](const Access& operand) {
    return Access{operand.rows, operand.cols}.elements() + fixed <= INT_MAX;
  };
  const auto can_reflect = [&](const Access& vectors) {
    const Index width = vectors.rows == longer ? vectors.cols : vectors.rows;
    return reflection(longer, shorter, width) <= INT_MAX;
  };
  // The eigensolvers index a work space of up to 4 n².
  return std::ranges::all_of(access.of_matrices(), fits) &&
         (!applies_q(call) || (can_reflect(access.b) && can_reflect(access.c))) &&
         (!access.values.used() || 4 * shorter * shorter <= INT_MAX);
}

}  // namespace counts

/// potri counts in ints too, and so does the interchange of rows in a right-hand side or an
/// inverse.
constexpr bool can_count(const Call& call) {
  const RoutineSpec& routine = spec_of(call);
  if (routine.pipeline == Pipeline::decomposition) {
    return finds_distances(call) || counts::can_decompose(call);
  }
  const auto [a, b, c] = accesses(call).of_matrices();
  return (!routine.has(Trait::inverts) || a.rows * a.cols <= INT_MAX) &&
         (!routine.has(Trait::lu) || std::max({a.rows, a.cols, b.rows * b.cols}) <= INT_MAX);
}

}  // namespace breakeven::cuda

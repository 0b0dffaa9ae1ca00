#pragma once

namespace breakeven {

/// What a device saw of one item of a batch of factorizations, for the host to judge.
struct ItemFindings {
  /// The least pivot, which for Cholesky is squared, or the least eigenvalue in magnitude.
  double least = 0;
  /// What that is small beside: for Cholesky so that the ratio is the least of any pivot to its own
  /// input, and otherwise the largest element or eigenvalue.
  double scale = 0;
  /// An eigensolver's relative error, the backward error of an LU's solutions, or else 0. Infinite
  /// for a failure or a result that is not finite. With Call::host_factors_otherwise, each
  /// equation's residual stands beside its own terms, and otherwise beside the largest equation's.
  double error = 0;
  /// For an eigensolver, the ratio of the largest to the least of the input's diagonal, but for
  /// zeros.
  double spread = 1;
};

}  // namespace breakeven

#pragma once

#include "host/arithmetic.hpp"

// The matrix exponential, written once for both sides.
namespace breakeven::host {

/// Scales a square matrix down, takes the Padé approximant of degree 13, and squares that back up
/// (Higham, SIAM J. Matrix Anal. Appl. 26, 2005).
class Exponential {
 public:
  /// It works in the memory of `a`, which must be finite and of moderate size.
  Exponential(Arithmetic& side, Storage a, Index order, ScalarType scalar);

  /// Whether the squarings would cost nearly all digits, or any needlessly because a's norm far
  /// exceeds the growth of its powers.
  [[nodiscard]] bool is_overscaled();

  /// The power of two that scales a down.
  [[nodiscard]] double scale() const;

  /// The exponential of the scaled matrix. It spoils a.
  [[nodiscard]] Storage approximate();

  /// The exponential of a, from that.
  [[nodiscard]] Storage square_up(Storage approximant);

 private:
  [[nodiscard]] Storage square(Index place) const;
  [[nodiscard]] double norm_of(Storage matrix);
  void multiply(double alpha, Storage a, Storage b, double beta, Storage c);
  void add_powers(const Arithmetic::Numbers& weights, Index first, Storage sum);
  void sum_every_other_term(Index first, Storage sum);

  Arithmetic& side_;
  Storage a_;
  Index order_;
  ScalarType scalar_;
  int squarings_ = 0;
  /// The powers 0, 2, 4 and 6 of the scaled matrix, and then three spare squares.
  Storage squares_;
};

/// Runs expm on the host. Returns 0.
Index exponential(const Executor& executor, const Call& call);

}  // namespace breakeven::host

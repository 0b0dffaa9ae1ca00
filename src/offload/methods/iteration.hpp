#pragma once

#include "host/algebra.hpp"
#include "offload/methods/device_arithmetic.hpp"

// What the matrix functions and equations share on the device. Each function throws Unusual for an
// input that is outside its method's reach.
namespace breakeven::offload {

using host::Dense;

/// The operands of one such call.
class IteratedCall {
 public:
  IteratedCall(Workbench& bench, const Call& call)
      : bench_(bench), call_(call), side_(bench), algebra_(side_) {}

  [[nodiscard]] Dense load(Slot slot);
  /// It checks the factorizations that led to the result.
  void deliver(const Dense& result, Slot slot = Slot::c);

 private:
  Workbench& bench_;
  const Call& call_;
  DeviceArithmetic side_;
  host::Algebra algebra_;
};

/// For the workbench's own steps. `a` has no weight or op.
inline DeviceMatrix on_bench(const Dense& a) { return {a.storage, a.rows, a.cols, a.scalar()}; }

/// The diagonal blocks of a matrix, and what a step of Newton's iteration knows of them.
using BlockDiagonal = std::vector<Dense>;

struct NewtonStep {
  BlockDiagonal blocks;
  BlockDiagonal inverses;
  /// The blocks, times this, have the norm of their inverses.
  double scale = 1;

  /// The mean of a scaled block and of its inverse, or of what stands for that.
  [[nodiscard]] Dense mean(const Dense& block, const Dense& inverse) const {
    return (scale / 2) * block + (0.5 / scale) * inverse;
  }
};

/// Repeats `advance`, which must converge quadratically to a unitary matrix, until the error is
/// about `accuracy`. Returns that matrix.
BlockDiagonal iterate_newton(BlockDiagonal blocks, double accuracy,
                             const std::function<BlockDiagonal(const NewtonStep&)>& advance);

/// The x of a x + x b = c, by the sign function, which needs the eigenvalues of both on one side of
/// the imaginary axis. If b is a or its adjoint, that halves the work.
Dense solve_by_sign(const Dense& a, const Dense& b, Dense c);

struct Residual {
  Dense matrix;
  /// Of the terms that were added up to find it, or of their sums if they have one sign.
  double size;
};

/// The residual that the host's methods leave, relative to its size.
double hosts_residual(const Dense& x);

/// Corrects x until its residual is as small as rounding lets it be, and requires that to be no
/// more than the host's.
Dense refined(Dense x, const std::function<Residual(const Dense& x)>& residual_of,
              const std::function<Dense(const Dense& x, const Dense& residual)>& corrected);

}  // namespace breakeven::offload

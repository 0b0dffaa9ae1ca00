#pragma once

#include "offload/methods/steps.hpp"

namespace breakeven::offload {

/// The Cholesky factor of a generalized eigenproblem's b = l lᴴ.
class Metric {
 public:
  /// Loads the call's b, which is that factor already or needs factorize().
  Metric(Workbench& bench, const Call& call);

  void factorize();

  [[nodiscard]] const DeviceMatrix& factor() const { return factor_; }

  /// Replaces a, a loaded triangle, with the matrix of the standard problem that has the same
  /// eigenvalues: l⁻¹ a l⁻ᴴ, or lᴴ a l.
  void make_standard(const DeviceMatrix& a);

  /// Turns that problem's eigenvectors into the caller's.
  void restore(const DeviceMatrix& vectors);

 private:
  [[nodiscard]] Triangular l(bool adjoint) const;

  Workbench& bench_;
  const Call& call_;
  DeviceMatrix factor_;
};

}  // namespace breakeven::offload

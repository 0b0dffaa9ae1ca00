#pragma once

#include "offload/methods/steps.hpp"

namespace breakeven::offload {

/// sytrf's or hetrf's factors, as pᵀ a p = l d op(l) with a plain unit triangle l.
///
/// cuSOLVER's own sytrs goes column by column, fails at order 1, and has no Hermitian form in most
/// releases. This needs only trsm and gemm.
class Ldl {
 public:
  /// `factors` are on the host, and stay there while this lives. Throws Unusual unless the pivots
  /// are in LAPACK's form.
  Ldl(Workbench& bench, const Call& call, Storage factors, const std::vector<Index>& pivots);

  /// Throws Unusual if a block of d is within rounding of singular, for a matrix of this size.
  void require_sound_blocks(double largest_input) const;

  /// Each gives a new matrix. b is spoiled.
  DeviceMatrix solution(const DeviceMatrix& b);
  DeviceMatrix inverse();

 private:
  /// A block of d, and the interchange that came before its elimination.
  struct Step {
    Range cols;
    Index row;
    Index other;
  };

  [[nodiscard]] std::complex<double> element(Index row, Index col) const;
  /// What stands for a block's size: its only element, or the one beside its diagonal.
  [[nodiscard]] std::complex<double> pivot_of(const Step& step) const;
  [[nodiscard]] std::vector<Index> order() const;
  /// The inverse of that permutation.
  [[nodiscard]] std::vector<Index> places() const;
  DeviceMatrix load_l();
  DeviceMatrix load_inverse_of_d();
  /// The matrix that was factored, times some vectors.
  DeviceMatrix image_of(const DeviceMatrix& l, const DeviceMatrix& vectors);

  Workbench& bench_;
  const Call& call_;
  Storage factors_;
  Transpose mirror_;
  std::vector<Step> steps_;
};

}  // namespace breakeven::offload

#pragma once

#include "cuda/blas_handle.hpp"

namespace breakeven::cuda {

/// Our own getrf. Finding pivots keeps only a few multiprocessors busy, so each block of columns
/// is factored on a second stream while the caller's brings the rest up to date with the last.
class LookAheadLu {
 public:
  /// `cluster` is what largest_cluster() gives.
  LookAheadLu(Stream& stream, const BlasHandle& blas, int cluster);
  LookAheadLu(const LookAheadLu&) = delete;
  LookAheadLu& operator=(const LookAheadLu&) = delete;
  ~LookAheadLu();

  /// Whether a cluster holds a panel of this call's matrix.
  [[nodiscard]] static bool can_factor(const Call& call, int cluster);

  /// All of it is ordered within the caller's stream. The context must be current.
  void factor(const Call& call, cublasMath_t mode, std::int32_t* info);

 private:
  class Elimination;

  Stream& stream_;
  const BlasHandle& blas_;
  Stream ahead_;
  BlasHandle blas_ahead_;
  Event factored_;
  Event updated_;
  int cluster_;
};

}  // namespace breakeven::cuda

#pragma once

#include <optional>

namespace breakeven {

/// What a routine is presumed to cost on a side that has no measured curve for it. The figures are
/// rounded from OpenBLAS on 16 cores, and from cuBLAS and cuSOLVER on an H100 and an H200.
struct Cost {
  /// The share of gemm's rate at which the host does the routine's flops.
  double host_share;
  /// The work that the host's threads cannot share, such as panels, pivots and packing. It is
  /// counted in passes of one core over the operands of a square call.
  double host_passes;
  /// The share of gemm's rate at which the device does the routine's flops.
  double device_share;
  /// The device waits this long in each column for a chain of small kernels.
  double column_seconds;
  /// The power of the order by which a side's time beyond its flops grows, past the end of a
  /// measured curve. It is set where a curve ends too early to show that. A device that has one is
  /// bound by its chain of kernels, which more right-hand sides do not lengthen.
  std::optional<double> host_growth{};
  std::optional<double> device_growth{};
};

/// A routine's cost, and that of its form that finds only values, if it has one.
struct Costs {
  constexpr Costs(const Cost& cost) : usual(cost), values_only(cost) {}
  constexpr Costs(const Cost& with_vectors, const Cost& without)
      : usual(with_vectors), values_only(without) {}

  Cost usual;
  Cost values_only;
};

}  // namespace breakeven

#include "policy/estimate.hpp"

#include "policy/model.hpp"

#include <algorithm>

namespace breakeven {
namespace {

/// How a kind of routine stands to gemm.
struct Kind {
  /// The most of gemm's rate that a host reaches, and what a device can be expected to.
  double host_share;
  double device_share;
  /// A device waits for a chain of small kernels in each column.
  double column_seconds;
};

// The device's figures are rounded from cuBLAS and cuSOLVER on an H100.
Kind kind_of(const Call& call) {
  if (has(call, Trait::singular_values)) {
    return {0.5, 0.2, 25e-6};
  }
  if (has(call, Trait::eigenvalues)) {
    return {0.33, 0.2, 14e-6};
  }
  switch (pipeline_of(call)) {
    case Pipeline::decomposition:
      return {0.6, 0.5, 5e-6};
    case Pipeline::solver:
      return {0.6, 0.5, has(call, Trait::lu) && has(call, Trait::factors) ? 3.5e-6 : 0.5e-6};
    case Pipeline::batch:
      return {0.25, 0.05, 0};
    default:
      return {1, 0.8, has(call, Trait::substitutes) ? 0.5e-6 : 0};
  }
}

}  // namespace

double Gauge::rate(ScalarType scalar) const {
  if (knows(scalar)) {
    return flops_per_second.at(static_cast<std::size_t>(scalar));
  }
  double lowest = 20e12;
  for (const double known : flops_per_second) {
    lowest = known > 0 ? std::min(lowest, known) : lowest;
  }
  return lowest;
}

double host_floor_seconds(const Call& call, double flops_per_second) {
  return flops(call) / (kind_of(call).host_share * flops_per_second);
}

double estimate_kernel_seconds(const Call& call, const Gauge& gauge) {
  constexpr double memory_bytes_per_second = 300e9;
  const Kind kind = kind_of(call);
  const Access a = accesses(call).a;
  const std::optional<Rival> rival = rival_of(method_of(call));
  return (rival ? rival->presumed_slowdown : 1) *
         (flops(call) / (kind.device_share * gauge.rate(call.scalar)) +
          kind.column_seconds * static_cast<double>(std::min(a.rows, a.cols)) +
          operand_bytes(call) / memory_bytes_per_second);
}

double estimate_device_seconds(const Call& call, const Tiling& tiling, const Gauge& gauge) {
  constexpr double call_seconds = 150e-6;
  const double bytes = tiling.upload_bytes + tiling.download_bytes + tiling.host_copy_bytes;
  return call_seconds + bytes / gauge.link_bytes_per_second + estimate_kernel_seconds(call, gauge);
}

}  // namespace breakeven

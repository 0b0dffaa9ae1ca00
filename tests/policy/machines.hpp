#pragma once

#include "policy/model.hpp"

// Invented machines, with the profiles that calibration would measure on them.
namespace breakeven::testing {

inline constexpr Family dgemm{Routine::gemm, ScalarType::d};

/// Rates are per second. The defaults are a data-centre card beside 16 cores.
struct Machine {
  double host_fp64_flops = 0.8e12;
  double device_fp64_flops = 55e12;
  double device_fp32_flops = 50e12;
  double staged_bytes = 35e9;
  double pinned_bytes = 55e9;
  double host_memory_bytes = 100e9;
  double spread = 0.02;
  double start_up_seconds = 0.8;
  Limits limits{.threads = 16};
};

inline constexpr Machine data_centre{};
inline constexpr Machine gaming{.device_fp64_flops = 0.5e12,
                                .device_fp32_flops = 30e12,
                                .staged_bytes = 20e9,
                                .pinned_bytes = 25e9};
inline constexpr Machine four_lanes_of_pcie3{.staged_bytes = 3e9, .pinned_bytes = 3.2e9};
inline constexpr Machine many_cores{.host_fp64_flops = 6e12, .host_memory_bytes = 600e9};

/// Both know gemm and solve_lu, in float and double.
HostProfile host_of(const Machine& machine);
DeviceProfile device_of(const Machine& machine);

Model model_of(const Machine& machine);

inline Call gemm_call(Index m, Index n, Index k, ScalarType scalar = ScalarType::d) {
  return {.scalar = scalar, .m = m, .n = n, .k = k};
}

}  // namespace breakeven::testing

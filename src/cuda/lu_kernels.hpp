#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

// Our own kernels for LU with partial pivoting.
namespace breakeven::cuda {

struct Number {
  bool is_single = false;
  bool is_complex = false;
};

/// Some columns of a column-major matrix in device memory, from its first row on.
struct Columns {
  Number number;
  void* data = nullptr;
  std::int64_t ld = 0;
  int count = 0;
};

/// Consecutive steps of an elimination. `pivots` are the whole matrix's, as LAPACK numbers them.
struct Steps {
  std::int64_t* pivots = nullptr;
  int first = 0;
  int count = 0;
};

/// The most blocks that a panel's cluster can have on the current device; 0 if it has no clusters.
int largest_cluster();

/// The widest panel of so many rows that such a cluster can hold; 0 if there is none.
int panel_width(Number number, int rows, int cluster);

/// Factors a panel from row `steps.first` down to `rows`, with a column for each step. If `info` is
/// 0, the first zero pivot sets it.
cudaError_t launch_panel(cudaStream_t stream, int cluster, const Columns& panel, int rows,
                         const Steps& steps, std::int32_t* info);

/// Takes the columns around a panel through its steps, but for the update of the rows below them.
/// `around` includes the panel, which starts at its column `start`.
cudaError_t launch_follow(cudaStream_t stream, const Columns& around, int start,
                          const Steps& steps);

/// The most steps that the next two take.
inline constexpr int most_steps = 256;

cudaError_t launch_interchange(cudaStream_t stream, const Columns& columns, const Steps& steps);

/// Solves for the steps' rows of `columns`, with the triangle that `factors` has there: the upper
/// one, or the lower with a unit diagonal.
cudaError_t launch_substitute(cudaStream_t stream, const Columns& factors, const Columns& columns,
                              const Steps& steps, bool is_upper);

}  // namespace breakeven::cuda

#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace breakeven::cuda {

/// A call of Routine::norms.
struct NormsTask {
  const void* data = nullptr;
  void* norms = nullptr;
  std::int64_t ld = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool of_columns = true;
  bool is_single = false;
  bool is_complex = false;
};

cudaError_t launch_norms(cudaStream_t stream, const NormsTask& task);

}  // namespace breakeven::cuda

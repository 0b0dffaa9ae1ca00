#pragma once

#include "cuda/stream.hpp"

namespace breakeven::cuda {

std::size_t batch_workspace_bytes(const Call& call);

/// Launches gemm_batch or solve_batch on the handle's `stream`.
void launch_batch(cublasHandle_t blas, Stream& stream, const Call& call,
                  const device::Workspace& workspace);

}  // namespace breakeven::cuda

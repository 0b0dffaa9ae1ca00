#pragma once

#include "cuda/status.hpp"
#include "device/device.hpp"

// cuSOLVER's QR, eigenvalue and SVD kernels.
namespace breakeven::cuda {

struct WorkspaceSize {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
};

/// Borrowed handles that share one stream.
struct Solver {
  cusolverDnHandle_t handle;
  cusolverDnParams_t params;
  cublasHandle_t blas;
  cudaStream_t stream;
};

[[nodiscard]] bool has_decomposition(Routine routine);

WorkspaceSize decomposition_workspace(const Solver& solver, const Call& kernel);

cusolverStatus_t decompose(const Solver& solver, const Call& kernel,
                           const device::Workspace& workspace, const WorkspaceSize& size,
                           std::byte* host_workspace);

}  // namespace breakeven::cuda

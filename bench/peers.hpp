#pragma once

#include "bench/harness.hpp"
#include "cuda/status.hpp"

#include <cublasXt.h>

// What people use without breakeven. Device memory and handles are made outside the timings.
namespace breakeven::bench {

void host_gemm(Index n, const double* a, const double* b, double beta, double* c);

/// Factors `a` and overwrites `b`, as dposv does, or as dgetrf and dgetrs do: some OpenBLAS
/// releases run dgesv itself several times slower than that pair.
void host_solve(Index n, double* a, double* b, bool cholesky);

using DeviceMemory = cuda::Owner<double*, cudaFree>;
using PinnedMemory = cuda::Owner<double*, cudaFreeHost>;

using BlasHandle = cuda::Owner<cublasHandle_t, cublasDestroy>;

PinnedMemory pinned_matrix(Index n);
DeviceMemory device_memory(std::size_t bytes);
BlasHandle blas_handle();

/// cudaMemcpy, cuBLAS or cuSOLVER, cudaMemcpy.
class PlainCopy {
 public:
  explicit PlainCopy(Index n);

  void gemm(const double* a, const double* b, double beta, double* c);

  /// On the operands that gemm() left on the device.
  void gemm_kernel();

  void upload(const double* a);
  void download(double* c);

  /// Overwrites `b`, and with `returns_factors` also `a`.
  void solve(double* a, double* b, bool cholesky, bool returns_factors);

 private:
  int n_;
  std::size_t bytes_;
  DeviceMemory a_;
  DeviceMemory b_;
  DeviceMemory c_;
  cuda::Owner<int*, cudaFree> integers_;
  cuda::Owner<cublasHandle_t, cublasDestroy> blas_;
  cuda::Owner<cusolverDnHandle_t, cusolverDnDestroy> solver_;
};

class CublasXt {
 public:
  CublasXt(int tile, bool pins);

  void gemm(Index n, const double* a, const double* b, double beta, double* c);

  [[nodiscard]] const std::string& settings() const { return settings_; }

 private:
  cuda::Owner<cublasXtHandle_t, cublasXtDestroy> handle_;
  std::string settings_;
};

}  // namespace breakeven::bench

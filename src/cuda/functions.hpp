#pragma once

#include "cuda/status.hpp"

#include <complex>

namespace breakeven::cuda {

/// The vendor's types and functions for one scalar type. A real type's "Hermitian" routines are
/// its symmetric ones.
template <class T>
struct Functions;

// clang-format off
template <> struct Functions<float> {
  using Value = float;
  static constexpr auto type = CUDA_R_32F;
  static constexpr auto gemm = cublasSgemm_64;
  static constexpr auto gemv = cublasSgemv_64;
  static constexpr auto hemv = cublasSsymv_64;
  static constexpr auto trmv = cublasStrmv_64;
  static constexpr auto trsv = cublasStrsv_64;
  static constexpr auto gemm_batch = cublasSgemmStridedBatched_64;
  static constexpr auto getrf_batch = cublasSgetrfBatched;
  static constexpr auto getrs_batch = cublasSgetrsBatched;
  static constexpr auto potrf_batch = cusolverDnSpotrfBatched;
  static constexpr auto iamax = cublasIsamax_64;
  static constexpr auto symm = cublasSsymm_64, hemm = symm;
  static constexpr auto syrk = cublasSsyrk_64, herk = syrk;
  static constexpr auto syr2k = cublasSsyr2k_64, her2k = syr2k;
  static constexpr auto herkx = cublasSsyrkx_64;
  static constexpr auto trmm = cublasStrmm_64;
  static constexpr auto trsm = cublasStrsm_64;
  static constexpr auto geam = cublasSgeam_64;
  static constexpr auto dgmm = cublasSdgmm_64;
  static constexpr auto asum = cublasSasum_64;
  static constexpr auto potri = cusolverDnSpotri;
  static constexpr auto potri_size = cusolverDnSpotri_bufferSize;
  static constexpr auto orgqr = cusolverDnSorgqr;
  static constexpr auto orgqr_size = cusolverDnSorgqr_bufferSize;
  static constexpr auto ormqr = cusolverDnSormqr;
  static constexpr auto ormqr_size = cusolverDnSormqr_bufferSize;
  static constexpr auto sytrf = cusolverDnSsytrf;
  static constexpr auto sytrf_size = cusolverDnSsytrf_bufferSize;
};

template <> struct Functions<double> {
  using Value = double;
  static constexpr auto type = CUDA_R_64F;
  static constexpr auto gemm = cublasDgemm_64;
  static constexpr auto gemv = cublasDgemv_64;
  static constexpr auto hemv = cublasDsymv_64;
  static constexpr auto trmv = cublasDtrmv_64;
  static constexpr auto trsv = cublasDtrsv_64;
  static constexpr auto gemm_batch = cublasDgemmStridedBatched_64;
  static constexpr auto getrf_batch = cublasDgetrfBatched;
  static constexpr auto getrs_batch = cublasDgetrsBatched;
  static constexpr auto potrf_batch = cusolverDnDpotrfBatched;
  static constexpr auto iamax = cublasIdamax_64;
  static constexpr auto symm = cublasDsymm_64, hemm = symm;
  static constexpr auto syrk = cublasDsyrk_64, herk = syrk;
  static constexpr auto syr2k = cublasDsyr2k_64, her2k = syr2k;
  static constexpr auto herkx = cublasDsyrkx_64;
  static constexpr auto trmm = cublasDtrmm_64;
  static constexpr auto trsm = cublasDtrsm_64;
  static constexpr auto geam = cublasDgeam_64;
  static constexpr auto dgmm = cublasDdgmm_64;
  static constexpr auto asum = cublasDasum_64;
  static constexpr auto potri = cusolverDnDpotri;
  static constexpr auto potri_size = cusolverDnDpotri_bufferSize;
  static constexpr auto orgqr = cusolverDnDorgqr;
  static constexpr auto orgqr_size = cusolverDnDorgqr_bufferSize;
  static constexpr auto ormqr = cusolverDnDormqr;
  static constexpr auto ormqr_size = cusolverDnDormqr_bufferSize;
  static constexpr auto sytrf = cusolverDnDsytrf;
  static constexpr auto sytrf_size = cusolverDnDsytrf_bufferSize;
};

template <> struct Functions<std::complex<float>> {
  using Value = cuComplex;
  static constexpr auto type = CUDA_C_32F;
  static constexpr auto gemm = cublasCgemm_64;
  static constexpr auto gemv = cublasCgemv_64;
  static constexpr auto hemv = cublasChemv_64;
  static constexpr auto trmv = cublasCtrmv_64;
  static constexpr auto trsv = cublasCtrsv_64;
  static constexpr auto gemm_batch = cublasCgemmStridedBatched_64;
  static constexpr auto getrf_batch = cublasCgetrfBatched;
  static constexpr auto getrs_batch = cublasCgetrsBatched;
  static constexpr auto potrf_batch = cusolverDnCpotrfBatched;
  static constexpr auto iamax = cublasIcamax_64;
  static constexpr auto symm = cublasCsymm_64, hemm = cublasChemm_64;
  static constexpr auto syrk = cublasCsyrk_64;
  static constexpr auto herk = cublasCherk_64;
  static constexpr auto syr2k = cublasCsyr2k_64;
  static constexpr auto her2k = cublasCher2k_64;
  static constexpr auto herkx = cublasCherkx_64;
  static constexpr auto trmm = cublasCtrmm_64;
  static constexpr auto trsm = cublasCtrsm_64;
  static constexpr auto geam = cublasCgeam_64;
  static constexpr auto dgmm = cublasCdgmm_64;
  static constexpr auto asum = cublasScasum_64;
  static constexpr auto potri = cusolverDnCpotri;
  static constexpr auto potri_size = cusolverDnCpotri_bufferSize;
  static constexpr auto orgqr = cusolverDnCungqr;
  static constexpr auto orgqr_size = cusolverDnCungqr_bufferSize;
  static constexpr auto ormqr = cusolverDnCunmqr;
  static constexpr auto ormqr_size = cusolverDnCunmqr_bufferSize;
  static constexpr auto sytrf = cusolverDnCsytrf;
  static constexpr auto sytrf_size = cusolverDnCsytrf_bufferSize;
};

template <> struct Functions<std::complex<double>> {
  using Value = cuDoubleComplex;
  static constexpr auto type = CUDA_C_64F;
  static constexpr auto gemm = cublasZgemm_64;
  static constexpr auto gemv = cublasZgemv_64;
  static constexpr auto hemv = cublasZhemv_64;
  static constexpr auto trmv = cublasZtrmv_64;
  static constexpr auto trsv = cublasZtrsv_64;
  static constexpr auto gemm_batch = cublasZgemmStridedBatched_64;
  static constexpr auto getrf_batch = cublasZgetrfBatched;
  static constexpr auto getrs_batch = cublasZgetrsBatched;
  static constexpr auto potrf_batch = cusolverDnZpotrfBatched;
  static constexpr auto iamax = cublasIzamax_64;
  static constexpr auto symm = cublasZsymm_64, hemm = cublasZhemm_64;
  static constexpr auto syrk = cublasZsyrk_64;
  static constexpr auto herk = cublasZherk_64;
  static constexpr auto syr2k = cublasZsyr2k_64;
  static constexpr auto her2k = cublasZher2k_64;
  static constexpr auto herkx = cublasZherkx_64;
  static constexpr auto trmm = cublasZtrmm_64;
  static constexpr auto trsm = cublasZtrsm_64;
  static constexpr auto geam = cublasZgeam_64;
  static constexpr auto dgmm = cublasZdgmm_64;
  static constexpr auto asum = cublasDzasum_64;
  static constexpr auto potri = cusolverDnZpotri;
  static constexpr auto potri_size = cusolverDnZpotri_bufferSize;
  static constexpr auto orgqr = cusolverDnZungqr;
  static constexpr auto orgqr_size = cusolverDnZungqr_bufferSize;
  static constexpr auto ormqr = cusolverDnZunmqr;
  static constexpr auto ormqr_size = cusolverDnZunmqr_bufferSize;
  static constexpr auto sytrf = cusolverDnZsytrf;
  static constexpr auto sytrf_size = cusolverDnZsytrf_bufferSize;
};
// clang-format on

}  // namespace breakeven::cuda

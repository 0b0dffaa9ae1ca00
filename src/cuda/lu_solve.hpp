#pragma once

#include "cuda/blas_handle.hpp"

// The steps that apply an LU's factors to other columns, on any card.
namespace breakeven::cuda {

/// As device::Kernels::swap_rows().
void interchange_rows(cudaStream_t stream, ScalarType scalar, Storage matrix, Index cols,
                      Pivots pivots, Range steps);

inline constexpr Index most_narrow_columns = 512;

/// Whether it is a getrs with a few right-hand sides. The vendor's takes nearly as long for each of
/// those as for one alone.
bool is_narrow_getrs(const Call& call);

void solve_narrow(Stream& stream, cublasHandle_t blas, const Call& getrs, std::int32_t* info);

}  // namespace breakeven::cuda

#pragma once

#include "routines/item_findings.hpp"

#include <cuda_runtime_api.h>

#include <cstdint>

// Our own kernels around the vendor's batched factorizations. Each gives a block to an item.
namespace breakeven::cuda {

/// Matrices of one shape in device memory. The steps count elements.
struct Items {
  void* data = nullptr;
  std::int64_t item_step = 0;
  int row_step = 1;
  int col_step = 0;
  bool is_single = false;
  bool is_complex = false;
  bool is_conjugated = false;
};

/// What is made of each item as it is copied.
enum class Form : std::uint8_t {
  same,
  identity,
  lower,      ///< With zeros above the diagonal.
  hermitian,  ///< From the lower triangle.
};

struct Arrangement {
  Items from;
  Items to;
  int rows = 0;
  int cols = 0;
  Form form = Form::same;
  /// If not null, it gets the address of each item of `to`.
  void** addresses = nullptr;
};

cudaError_t launch_arrange(cudaStream_t stream, int count, const Arrangement& arrangement);

enum class Factorization : std::uint8_t { lu, cholesky, eigen };

inline constexpr int scratch_columns = 2;

struct Examination {
  Factorization kind = Factorization::lu;
  int order = 0;
  /// Only LU reads above the diagonal.
  Items input;
  /// Or eigenvectors.
  Items factors;
  Items result;
  int result_cols = 0;
  /// An eigensolver's.
  Items values;
  /// LU's right-hand sides, and Call::host_factors_otherwise.
  Items sides;
  Form form_of_sides = Form::same;
  bool judges_each_row = false;
  /// `scratch_columns` for each item.
  Items scratch;
  const int* infos = nullptr;
  ItemFindings* findings = nullptr;
};

cudaError_t launch_examine(cudaStream_t stream, int count, const Examination& examination);

}  // namespace breakeven::cuda

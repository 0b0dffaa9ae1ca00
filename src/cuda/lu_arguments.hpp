#pragma once

#include "cuda/arguments.hpp"
#include "cuda/lu_kernels.hpp"

// Our LU's kernels' arguments, from the types of a Call.
namespace breakeven::cuda {

inline Number number_of(ScalarType scalar) { return {is_single(scalar), is_complex(scalar)}; }

inline Columns columns_of(ScalarType scalar, Storage matrix, Index count) {
  return {number_of(scalar), matrix.data, matrix.ld, static_cast<int>(count)};
}

inline Steps steps_of(Pivots pivots, Range steps) {
  return {static_cast<std::int64_t*>(pivots.data), static_cast<int>(steps.begin),
          static_cast<int>(steps.size())};
}

}  // namespace breakeven::cuda

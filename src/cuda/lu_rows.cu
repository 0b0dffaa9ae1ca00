// What the steps of an elimination do to the rows of other columns than their own.
#include "cuda/launch.hpp"
#include "cuda/lu_kernels.hpp"
#include "cuda/numbers.cuh"

#include <algorithm>

namespace breakeven::cuda {
namespace {

constexpr int warps_in_block = 4;

/// Where the row that an interchange leaves at `row` was before it.
__device__ int undone(int row, int step, int pivot) {
  return row == step ? pivot : row == pivot ? step : row;
}

/// A warp takes a column, and a lane one step of it.
template <class T>
__global__ void follow(T* data, std::int64_t ld, int cols, int start, Steps steps) {
  const int lane = static_cast<int>(threadIdx.x) % warp_size;
  const int other = static_cast<int>(blockIdx.x * warps_in_block + threadIdx.x / warp_size);
  if (other >= cols - steps.count) {
    return;
  }
  const bool is_after = other >= start;
  const bool has_step = lane < steps.count;
  T* const column = data + (is_after ? other + steps.count : other) * ld + steps.first;
  const int pivot =
      has_step ? static_cast<int>(steps.pivots[steps.first + lane]) - 1 - steps.first : lane;
  T factors[warp_size];
#pragma unroll
  for (int j = 0; j < warp_size; ++j) {
    factors[j] =
        is_after && has_step && j < lane ? data[steps.first + lane + (start + j) * ld] : T{};
  }
  int rising = lane;
  int falling = pivot;
#pragma unroll
  for (int j = warp_size - 1; j >= 0; --j) {
    const int its_pivot = from_lane(pivot, j);
    rising = undone(rising, j, its_pivot);
    falling = undone(falling, j, its_pivot);
  }
  T top = has_step ? column[rising] : T{};
  const bool displaces = has_step && pivot >= steps.count;
  const T displaced = displaces ? column[falling] : T{};
  __syncwarp();
  if (displaces) {
    column[pivot] = displaced;
  }
  if (is_after) {
#pragma unroll
    for (int j = 0; j < warp_size - 1; ++j) {
      top = less_product(top, factors[j], from_lane(top, j));
    }
  }
  if (has_step) {
    column[lane] = top;
  }
}

constexpr int columns_moved_together = 8;

/// A thread takes one of the rows that may change: a step's own, or its pivot's.
template <class T>
__global__ void __launch_bounds__(2 * most_steps)
    interchange(T* data, std::int64_t ld, int cols, Steps steps) {
  __shared__ int pivots[most_steps];
  const int thread = static_cast<int>(threadIdx.x);
  if (thread < steps.count) {
    pivots[thread] = static_cast<int>(steps.pivots[steps.first + thread]) - 1 - steps.first;
  }
  __syncthreads();
  const int to = thread < steps.count ? thread : pivots[thread - steps.count];
  int from = to;
#pragma unroll 8
  for (int j = steps.count - 1; j >= 0; --j) {
    from = undone(from, j, pivots[j]);
  }
  const bool moves = from != to && (thread < steps.count || to < 0 || to >= steps.count);
  for (std::int64_t first = blockIdx.x * columns_moved_together; first < cols;
       first += gridDim.x * columns_moved_together) {
    T* const columns = data + steps.first + first * ld;
    T values[columns_moved_together];
#pragma unroll
    for (int j = 0; j < columns_moved_together; ++j) {
      values[j] = moves && first + j < cols ? columns[from + j * ld] : T{};
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < columns_moved_together; ++j) {
      if (moves && first + j < cols) {
        columns[to + j * ld] = values[j];
      }
    }
  }
}

template <class T>
constexpr int columns_of_warp = sizeof(T) > 8 ? 1 : 2;
/// A warp's lanes take the rows in bands.
constexpr int bands = most_steps / warp_size;

/// Both matrices start at the first step's row. A block's warps share each strip of the triangle
/// through shared memory, and the next is on its way while they work. An upper triangle is a lower
/// one that is counted from its end.
template <class T, bool is_upper>
__global__ void __launch_bounds__(most_steps)
    substitute(const T* factors, std::int64_t factors_ld, T* data, std::int64_t ld, int cols,
               int order) {
  constexpr int width = columns_of_warp<T>;
  constexpr int strip_width = 128 / sizeof(T);
  __shared__ T strip[strip_width][most_steps];
  const int thread = static_cast<int>(threadIdx.x);
  const int lane = thread % warp_size;
  const std::int64_t first = (std::int64_t{blockIdx.x} * bands + thread / warp_size) * width;
  const auto place = [&](int index) { return is_upper ? order - 1 - index : index; };
  __shared__ T reciprocals[most_steps];
  if (is_upper) {
    reciprocals[thread] =
        thread < order ? reciprocal(factors[place(thread) * (factors_ld + 1)]) : T{};
  }
  const auto unknown = [&](T remainder, int row) {
    return is_upper ? product(remainder, reciprocals[row]) : remainder;
  };
  const auto for_each_element = [&](auto visit) {
#pragma unroll
    for (int band = 0; band < bands; ++band) {
#pragma unroll
      for (int col = 0; col < width; ++col) {
        const int row = band * warp_size + lane;
        visit(band, col, data + place(row) + (first + col) * ld, row < order && first + col < cols);
      }
    }
  };
  T x[bands][width];
  for_each_element(
      [&](int band, int col, T* at, bool exists) { x[band][col] = exists ? *at : T{}; });
  T coming[strip_width];
  const auto fetch = [&](int start) {
#pragma unroll
    for (int j = 0; j < strip_width; ++j) {
      coming[j] = thread < order && start + j < thread
                      ? factors[place(thread) + place(start + j) * factors_ld]
                      : T{};
    }
  };
  fetch(0);
#pragma unroll
  for (int band = 0; band < bands; ++band) {
    const int end = min(order, (band + 1) * warp_size);
#pragma unroll 1
    for (int start = band * warp_size; start < end; start += strip_width) {
      __syncthreads();
#pragma unroll
      for (int j = 0; j < strip_width; ++j) {
        strip[j][thread] = coming[j];
      }
      __syncthreads();
      fetch(start + strip_width);
#pragma unroll 2
      for (int j = 0; j < strip_width; ++j) {
#pragma unroll
        for (int col = 0; col < width; ++col) {
          const T solved = unknown(from_lane(x[band][col], (start + j) % warp_size), start + j);
#pragma unroll
          for (int below = band; below < bands; ++below) {
            x[below][col] = less_product(x[below][col], strip[j][below * warp_size + lane], solved);
          }
        }
      }
    }
  }
  for_each_element([&](int band, int col, T* at, bool exists) {
    if (exists) {
      *at = unknown(x[band][col], band * warp_size + lane);
    }
  });
}

unsigned groups(int count, int size) { return (static_cast<unsigned>(count) + size - 1) / size; }

}  // namespace

cudaError_t launch_follow(cudaStream_t stream, const Columns& around, int start,
                          const Steps& steps) {
  return with_number(around.number, [&](auto value) {
    using T = decltype(value);
    return launch(follow<T>, groups(around.count - steps.count, warps_in_block),
                  warps_in_block * warp_size, stream, static_cast<T*>(around.data), around.ld,
                  around.count, start, steps);
  });
}

cudaError_t launch_interchange(cudaStream_t stream, const Columns& columns, const Steps& steps) {
  // Enough to fill a large card. Each has to work out the rows' moves for itself.
  constexpr unsigned most_blocks = 512;
  return with_number(columns.number, [&](auto value) {
    using T = decltype(value);
    return launch(
        interchange<T>, std::min(groups(columns.count, columns_moved_together), most_blocks),
        2 * steps.count, stream, static_cast<T*>(columns.data), columns.ld, columns.count, steps);
  });
}

cudaError_t launch_substitute(cudaStream_t stream, const Columns& factors, const Columns& columns,
                              const Steps& steps, bool is_upper) {
  return with_number(columns.number, [&](auto value) {
    using T = decltype(value);
    return launch(is_upper ? substitute<T, true> : substitute<T, false>,
                  groups(columns.count, bands * columns_of_warp<T>), most_steps, stream,
                  static_cast<const T*>(factors.data) + steps.first, factors.ld,
                  static_cast<T*>(columns.data) + steps.first, columns.ld, columns.count,
                  steps.count);
  });
}

}  // namespace breakeven::cuda

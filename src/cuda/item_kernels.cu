#include "cuda/item_kernels.hpp"
#include "cuda/launch.hpp"

#include <cuComplex.h>

#include <algorithm>
#include <cmath>

// Memory bounds all of these, so one copy of the code serves every type, in complex FP64.
namespace breakeven::cuda {
namespace {

using Number = cuDoubleComplex;

constexpr int warp = 32;
constexpr int most_threads = 256;

__device__ void* address_of(const Items& items, int row, int col) {
  const std::int64_t offset = blockIdx.x * items.item_step + std::int64_t{row} * items.row_step +
                              std::int64_t{col} * items.col_step;
  return static_cast<char*>(items.data) +
         offset * (items.is_single ? 4 : 8) * (items.is_complex ? 2 : 1);
}

template <class Real>
__device__ Number load_as(const Items& items, const void* address) {
  const auto* parts = static_cast<const Real*>(address);
  return {parts[0], !items.is_complex ? 0.0 : items.is_conjugated ? -parts[1] : parts[1]};
}

__device__ Number load(const Items& items, int row, int col) {
  const void* address = address_of(items, row, col);
  return items.is_single ? load_as<float>(items, address) : load_as<double>(items, address);
}

template <class Real>
__device__ void store_as(const Items& items, void* address, Number value) {
  auto* parts = static_cast<Real*>(address);
  parts[0] = static_cast<Real>(value.x);
  if (items.is_complex) {
    // So that a zero stays positive.
    parts[1] = static_cast<Real>(items.is_conjugated ? 0 - value.y : value.y);
  }
}

__device__ void store(const Items& items, int row, int col, Number value) {
  void* address = address_of(items, row, col);
  items.is_single ? store_as<float>(items, address, value)
                  : store_as<double>(items, address, value);
}

__device__ Number load_in(Form form, const Items& items, int row, int col) {
  if (form == Form::identity) {
    return {row == col ? 1.0 : 0.0, 0};
  }
  if (form == Form::same || row > col) {
    return load(items, row, col);
  }
  if (row == col) {
    return {load(items, row, col).x, 0};
  }
  return form == Form::lower ? Number{0, 0} : cuConj(load(items, col, row));
}

template <class Visit>
__device__ void share_elements(int rows, int cols, Visit visit) {
  for (int e = threadIdx.x; e < rows * cols; e += blockDim.x) {
    visit(e % rows, e / rows);
  }
}

__global__ void arrange(Arrangement task) {
  share_elements(task.rows, task.cols, [&](int row, int col) {
    store(task.to, row, col, load_in(task.form, task.from, row, col));
  });
  if (task.addresses != nullptr && threadIdx.x == 0) {
    task.addresses[blockIdx.x] = address_of(task.to, 0, 0);
  }
}

/// Every thread of the block must call it, and gets the result.
template <class Combine>
__device__ double reduce(double value, Combine combine) {
  __shared__ double of_warps[most_threads / warp];
  for (int distance = warp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_down_sync(~0U, value, distance));
  }
  __syncthreads();
  if (threadIdx.x % warp == 0) {
    of_warps[threadIdx.x / warp] = value;
  }
  __syncthreads();
  value = of_warps[0];
  for (int other = 1; other < blockDim.x / warp; ++other) {
    value = combine(value, of_warps[other]);
  }
  return value;
}

/// Of `term(row, col)` over a matrix. These two pass over a NaN.
template <class Term>
__device__ double largest(int rows, int cols, Term term) {
  double most = 0;
  share_elements(rows, cols, [&](int row, int col) { most = fmax(most, term(row, col)); });
  return reduce(most, [](double x, double y) { return fmax(x, y); });
}

template <class Term>
__device__ double least(int rows, Term term) {
  double lowest = INFINITY;
  share_elements(rows, 1, [&](int row, int /*col*/) { lowest = fmin(lowest, term(row)); });
  return reduce(lowest, [](double x, double y) { return fmin(x, y); });
}

template <class Term>
__device__ double sum(int rows, int cols, Term term) {
  double total = 0;
  share_elements(rows, cols, [&](int row, int col) { total += term(row, col); });
  return reduce(total, [](double x, double y) { return x + y; });
}

/// To within a factor of √2.
__device__ double magnitude(Number value) { return fmax(fabs(value.x), fabs(value.y)); }

__device__ double square(Number value) { return value.x * value.x + value.y * value.y; }

__device__ Number scaled(Number value, double factor) {
  return {value.x * factor, value.y * factor};
}

__device__ bool is_finite(const Items& items, int rows, int cols) {
  const auto zero_or_nan = [&](int row, int col) {
    const Number value = load(items, row, col);
    return 0 * value.x + 0 * value.y;
  };
  return sum(rows, cols, zero_or_nan) == 0;
}

/// An element of a fixed vector with no pattern.
__device__ double probe(int row) {
  const unsigned bits = (row + 1U) * (row + 7U) * 2654435761U;
  return (bits >> 31U == 0 ? 1 : -1) * (0.5 + (bits >> 16U & 255U) / 512.0);
}

/// The relative residual together with the loss of orthonormality, on the probe.
__device__ double error_of_vectors(const Examination& task, double unit) {
  const int n = task.order;
  share_elements(n, 1, [&](int row, int /*col*/) {
    Number image{0, 0};
    for (int j = 0; j < n; ++j) {
      image = cuCadd(image, scaled(load(task.factors, row, j), probe(j)));
    }
    store(task.scratch, row, 0, image);
  });
  __syncthreads();
  const double errors = sum(n, 1, [&](int row, int /*col*/) {
    Number residual{0, 0};
    Number loss{-probe(row), 0};
    for (int j = 0; j < n; ++j) {
      const Number image = load(task.scratch, j, 0);
      residual = cuCfma(load_in(Form::hermitian, task.input, row, j), image, residual);
      residual = cuCsub(residual,
                        scaled(load(task.factors, row, j), load(task.values, j, 0).x * probe(j)));
      loss = cuCfma(cuConj(load(task.factors, j, row)), image, loss);
    }
    return square(scaled(residual, unit)) + square(loss);
  });
  return sqrt(errors / sum(n, 1, [](int row, int /*col*/) { return probe(row) * probe(row); }));
}

/// The values must have the matrix's trace and Frobenius norm.
__device__ double error_of_values(const Examination& task, double unit) {
  const int n = task.order;
  const auto difference = [&](auto of) {
    return fabs(sum(n, n, [&](int row, int col) {
      const Number value{row == col ? unit * load(task.values, row, 0).x : 0, 0};
      return of(scaled(load_in(Form::hermitian, task.input, row, col), unit), row == col) -
             of(value, row == col);
    }));
  };
  return (difference([](Number x, bool is_diagonal) { return is_diagonal ? x.x : 0; }) +
          difference([](Number x, bool /*is_diagonal*/) { return square(x); }) / 2) /
         (2 * n);
}

__device__ ItemFindings findings_of_eigensolver(const Examination& task) {
  const int n = task.order;
  const auto value = [&](int row) { return load(task.values, row, 0).x; };
  const auto diagonal = [&](int row) { return fabs(load(task.input, row, row).x); };
  ItemFindings found;
  found.least = least(n, [&](int row) { return fabs(value(row)); });
  found.scale = largest(n, n, [&](int row, int col) {
    return fmax(magnitude(load_in(Form::lower, task.input, row, col)), fabs(value(row)));
  });
  found.spread = largest(n, 1, [&](int row, int /*col*/) { return diagonal(row); }) /
                 least(n, [&](int row) { return diagonal(row) > 0 ? diagonal(row) : INFINITY; });
  const double unit = found.scale > 0 ? 1 / found.scale : 1;
  found.error = task.result_cols > 0 ? error_of_vectors(task, unit) : error_of_values(task, unit);
  if (least(n - 1, [&](int row) { return value(row + 1) - value(row); }) < 0) {
    found.error = INFINITY;
  }
  return found;
}

/// As ItemFindings::error, for a sum of the solutions with the probe's weights.
__device__ double error_of_solutions(const Examination& task) {
  const int n = task.order;
  share_elements(n, 1, [&](int row, int /*col*/) {
    Number solution{0, 0};
    double size = 0;
    for (int j = 0; j < task.result_cols; ++j) {
      const Number term = scaled(load(task.result, row, j), probe(j));
      solution = cuCadd(solution, term);
      size += magnitude(term);
    }
    store(task.scratch, row, 0, solution);
    store(task.scratch, row, 1, {size, 0});
  });
  __syncthreads();
  double error = 0;
  double most_terms = 0;
  share_elements(n, 1, [&](int row, int /*col*/) {
    Number residual{0, 0};
    double terms = 0;
    for (int j = 0; j < task.result_cols; ++j) {
      residual =
          cuCsub(residual, scaled(load_in(task.form_of_sides, task.sides, row, j), probe(j)));
    }
    for (int j = 0; j < n; ++j) {
      const Number element = load(task.input, row, j);
      residual = cuCfma(element, load(task.scratch, j, 0), residual);
      terms += magnitude(element) * load(task.scratch, j, 1).x;
    }
    // fmax() passes over the 0 / 0 of a row with no terms, and would over one that overflows.
    const bool is_judged = isfinite(magnitude(residual) + terms);
    error = fmax(error,
                 is_judged ? magnitude(residual) / (task.judges_each_row ? terms : 1) : INFINITY);
    most_terms = fmax(most_terms, task.judges_each_row ? 1 : terms);
  });
  const auto larger = [](double x, double y) { return fmax(x, y); };
  error = reduce(error, larger);
  most_terms = reduce(most_terms, larger);
  return error == 0 ? 0 : error / most_terms;
}

__device__ ItemFindings findings_of_pivots(const Examination& task) {
  const int n = task.order;
  const auto pivot = [&](int row) { return load(task.factors, row, row); };
  ItemFindings found;
  if (task.kind == Factorization::lu) {
    found.least = least(n, [&](int row) { return cuCabs(pivot(row)); });
    found.scale =
        largest(n, n, [&](int row, int col) { return magnitude(load(task.input, row, col)); });
    found.error = error_of_solutions(task);
  } else {
    found.least = least(n, [&](int row) { return square(pivot(row)); });
    found.scale = found.least / least(n, [&](int row) {
                    return square(pivot(row)) / load(task.input, row, row).x;
                  });
  }
  return found;
}

__global__ void __launch_bounds__(most_threads) examine(Examination task) {
  ItemFindings found =
      task.kind == Factorization::eigen ? findings_of_eigensolver(task) : findings_of_pivots(task);
  if (!is_finite(task.result, task.order, task.result_cols) || task.infos[blockIdx.x] != 0) {
    found.error = INFINITY;
  }
  if (threadIdx.x == 0) {
    task.findings[blockIdx.x] = found;
  }
}

/// A few elements for each.
unsigned threads_for(int elements) {
  return std::clamp(elements / (8 * warp) * warp, warp, most_threads);
}

}  // namespace

cudaError_t launch_arrange(cudaStream_t stream, int count, const Arrangement& arrangement) {
  return launch(arrange, count, threads_for(arrangement.rows * arrangement.cols), stream,
                arrangement);
}

cudaError_t launch_examine(cudaStream_t stream, int count, const Examination& examination) {
  return launch(examine, count, threads_for(examination.order * examination.order), stream,
                examination);
}

}  // namespace breakeven::cuda

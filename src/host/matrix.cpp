#include "host/matrix.hpp"

#include "system/parallel.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace breakeven::host {
namespace {

constexpr Index huge_page_bytes = Index{2} << 20;
/// A square of this many elements a side stays in the cache while it is transposed.
constexpr Index transpose_block = 32;

double bytes_of(Index rows, Index cols, ScalarType scalar) {
  return static_cast<double>(rows) * static_cast<double>(cols * element_bytes(scalar));
}

template <class T>
void copy_columns(Storage from, Storage to, const CopyShape& shape, Range cols) {
  const T* source = from.as<T>();
  const Index row_stride = shape.transposed ? from.ld : from.step;
  const Index col_stride = shape.transposed ? from.step : from.ld;
  const Index band = shape.transposed ? transpose_block : shape.rows;
  for (Index top = 0; top < shape.rows; top += band) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Range rows = rows_in(shape.part, shape.rows, j);
      const Index first = std::max(rows.begin, top);
      const Index last = std::min(rows.end, top + band);
      T* column = to.as<T>() + j * to.ld;
      if (!shape.transposed && !shape.conjugated && from.step == 1 && to.step == 1) {
        std::copy(source + j * col_stride + first, source + j * col_stride + last, column + first);
        continue;
      }
      for (Index i = first; i < last; ++i) {
        const T value = source[i * row_stride + j * col_stride];
        column[i * to.step] = shape.conjugated ? conjugate(value) : value;
      }
    }
  }
}

template <class T>
void swap_across_diagonal(T* a, Index ld, Range cols) {
  for (Index top = 0; top < cols.end; top += transpose_block) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (Index i = top; i < std::min(top + transpose_block, j); ++i) {
        std::swap(a[i + j * ld], a[j + i * ld]);
      }
    }
  }
}

}  // namespace

Matrix::Matrix(Index rows, Index cols, ScalarType scalar) : ld_(std::max<Index>(rows, 1)) {
  // OpenBLAS 0.3.21's complex gemv reads one stride past its vector. LAPACK hands it the rows that
  // hold reflectors, so that lands in the top of a column after the last, which must be mapped.
  const Index margin = std::min(rows, cols) + 1;
  const Index bytes = (rows * cols + margin) * element_bytes(scalar);
  const bool is_large = bytes >= 4 * huge_page_bytes;
  const auto size = static_cast<std::size_t>(is_large ? round_up(bytes, huge_page_bytes) : bytes);
  memory_.reset(static_cast<std::byte*>(is_large ? std::aligned_alloc(huge_page_bytes, size)
                                                 : std::malloc(size)));
  if (!memory_) {
    throw std::bad_alloc();
  }
  if (is_large) {
    madvise(memory_.get(), size, MADV_HUGEPAGE);
  }
}

void for_each_part(Index count, double bytes, int threads, const std::function<void(Range)>& body) {
  constexpr double bytes_per_thread = 2 << 20;
  const auto team = static_cast<Index>(std::min<double>(bytes / bytes_per_thread, threads));
  const Index grain = std::max(transpose_block, count / 1024);
  const auto run = [&](Index part) { body({part * grain, std::min((part + 1) * grain, count)}); };
  // A reference needs no allocation.
  system::parallel_for(divide_up(count, grain), static_cast<int>(team), std::cref(run));
}

void copy(Storage from, Storage to, CopyShape shape, int threads) {
  shape.transposed = shape.transposed != (from.turned != to.turned);
  shape.conjugated = shape.conjugated != (from.conjugated != to.conjugated);
  if (to.turned) {
    std::swap(shape.rows, shape.cols);
    shape.part = flipped(shape.part);
  }
  with_scalar(shape.scalar, [&]<class T>(T /*type*/) {
    const auto body = [&](Range cols) { copy_columns<T>(from, to, shape, cols); };
    for_each_part(shape.cols, bytes_of(shape.rows, shape.cols, shape.scalar), threads,
                  std::cref(body));
  });
}

void set_identity(Storage matrix, Index rows, Index cols, ScalarType scalar) {
  with_scalar(scalar, [&]<class T>(T zero) {
    for (Index j = 0; j < cols; ++j) {
      std::fill_n(matrix.as<T>() + j * matrix.ld, rows, zero);
      matrix.as<T>()[j + j * matrix.ld] = 1;
    }
  });
}

void transpose_in_place(Storage matrix, Index n, ScalarType scalar, int threads) {
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    for_each_part(n, bytes_of(n, n, scalar), threads,
                  [&](Range cols) { swap_across_diagonal(matrix.as<T>(), matrix.ld, cols); });
  });
}

}  // namespace breakeven::host

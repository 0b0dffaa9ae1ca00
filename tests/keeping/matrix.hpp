#pragma once

#include "tests/keeping/memory.hpp"
#include "tests/support/contexts.hpp"

#include <numeric>
#include <vector>

namespace breakeven::testing {

/// A matrix that is large enough to be kept, and so are its large blocks. Its elements are small
/// whole numbers, so every product is exact, and one stale element shows.
class LargeMatrix {
 public:
  static constexpr Index order = 1600;
  static constexpr std::size_t bytes = order * order * sizeof(double);
  static constexpr std::size_t offset = 16;

  LargeMatrix() { fill(0); }

  void fill(int seed) const {
    for (Index i = 0; i < order * order; ++i) {
      data()[i] = static_cast<double>((i + seed) % 7 + 1);
    }
  }

  [[nodiscard]] const Mapped& memory() const { return memory_; }
  [[nodiscard]] double* data() const { return reinterpret_cast<double*>(memory_.data() + offset); }
  [[nodiscard]] MatrixView<double> view() const { return col_major(data(), order, order); }

 private:
  Mapped memory_{bytes + page};
};

inline constexpr Index n = LargeMatrix::order;

/// Multiplies `a` by some columns with no zero in them, and compares with the host's own sums.
/// `contents` is what `a` holds.
inline Decision check_product(Context& ctx, MatrixView<const double> a,
                              MatrixView<const double> contents, Index cols = 1,
                              std::optional<Mode> mode = {}) {
  std::vector<double> x(static_cast<std::size_t>(a.cols() * cols));
  std::iota(x.begin(), x.end(), 1);
  std::vector<double> y(static_cast<std::size_t>(a.rows() * cols));
  const auto given = col_major(x.data(), a.cols(), cols);
  const auto found = col_major(y.data(), a.rows(), cols);
  Decision decision = cols == 1 ? gemv(ctx, 1, a, given, 0, found, {mode})
                                : gemm(ctx, 1, a, given, 0, found, {mode});
  const bool is_by_rows = a.order() == Order::row_major;
  const MatrixView<const double> stored = is_by_rows ? contents.transposed() : contents;
  for (Index col = 0; col < cols; ++col) {
    double* result = &found(0, col);
    const double* factors = &given(0, col);
    for (Index j = 0; j < stored.cols(); ++j) {
      const double* column = &stored(0, j);
      for (Index i = 0, rows = stored.rows(); i < rows; ++i) {
        result[is_by_rows ? j : i] -= column[i] * factors[is_by_rows ? i : j];
      }
    }
  }
  EXPECT_EQ(std::ranges::count(y, 0.0), std::ssize(y)) << decision;
  return decision;
}

inline Decision check_product(Context& ctx, MatrixView<const double> a, Index cols = 1) {
  return check_product(ctx, a, a, cols);
}

}  // namespace breakeven::testing

#pragma once

#include "tests/support/reference.hpp"

#include <breakeven/products.hpp>
#include <breakeven/resident.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ostream>

namespace breakeven::testing {

using ScalarTypes = ::testing::Types<float, double, std::complex<float>, std::complex<double>>;

/// The nearest T. A real type drops the imaginary part.
template <Scalar T>
T narrow(Number value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return static_cast<T>(value);
  }
}

/// Uniform in (-1, 1), exact in T, and the same on every platform.
template <Scalar T>
Dense random_matrix(Index rows, Index cols, std::uint64_t seed) {
  std::uint64_t state = (seed + 1) * 0x9e3779b97f4a7c15U;
  const auto next = [&] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(state >> 11U) * 0x1p-52 - 1;
  };
  return Dense::generate(rows, cols, [&](Index /*row*/, Index /*col*/) {
    return Number(narrow<T>({next(), next()}));
  });
}

/// Hermitian and diagonally dominant, so its triangles are well conditioned too.
template <Scalar T>
Dense positive_definite_matrix(Index n, std::uint64_t seed) {
  const Dense a = random_matrix<T>(n, n, seed);
  return Dense::generate(n, n, [&](Index i, Index j) {
    if (i == j) {
      return Number(narrow<T>(1.5 * static_cast<double>(n) + a(i, i).real()));
    }
    return i > j ? a(i, j) : std::conj(a(j, i));
  });
}

/// Well conditioned with its own diagonal or a unit one, and zero outside the triangle.
template <Scalar T>
Dense triangular_matrix(Index n, Triangle triangle, std::uint64_t seed) {
  const Dense a = random_matrix<T>(n, n, seed);
  const double shrink = 1 / std::sqrt(4 * static_cast<double>(n) + 1);
  return Dense::generate(n, n, [&](Index i, Index j) {
    const Number value = i == j ? a(i, j) + 3.0 : shrink * a(i, j);
    return Number(is_inside(triangle, i, j) ? narrow<T>(value) : T(0));
  });
}

/// Whether a matrix is resident. With `device_only`, the host's copy is NaN until it is read.
enum class Home : std::uint8_t { plain, resident, written_through, device_only };

/// How a matrix is stored. Row-major is what a transposed view shows; conjugated too, an adjoint.
struct Layout {
  Order order = Order::col_major;
  bool conjugated = false;
  Home home = Home::plain;
  Context* context = nullptr;  ///< Whose device has it.
  Index padding = 3;
  Index step = 1;
};

inline constexpr Layout by_columns{Order::col_major};
inline constexpr Layout by_rows{Order::row_major};
inline constexpr std::array output_layouts{by_columns, by_rows};

template <Scalar T>
std::vector<Layout> input_layouts() {
  if (std::is_floating_point_v<T>) {
    return {by_columns, by_rows};
  }
  return {by_columns, by_rows, {Order::col_major, true}, {Order::row_major, true}};
}

inline std::ostream& operator<<(std::ostream& out, Layout layout) {
  return out << (layout.conjugated ? "conjugated " : "")
             << (layout.order == Order::col_major ? "column-major" : "row-major")
             << (layout.home == Home::plain ? "" : " resident") << " padded by " << layout.padding
             << ", step " << layout.step;
}

/// A matrix with a padded stride. Canaries fill the padding, a margin at each end and the triangle
/// that is not referenced. They are huge, so reading one spoils the result.
template <Scalar T>
class TestMatrix {
 public:
  /// The view shows `values`: all of them, or only those in `triangle`.
  explicit TestMatrix(const Dense& values, Layout layout = by_columns,
                      std::optional<Triangle> triangle = {})
      : rows_(values.rows()),
        cols_(values.cols()),
        ld_((layout.order == Order::col_major ? rows_ : cols_) * layout.step + layout.padding),
        layout_(layout),
        triangle_(triangle),
        memory_(ld_ * (layout.order == Order::col_major ? cols_ : rows_) + 2 * margin,
                narrow<T>({-7.25e15, 3.5e15})) {
    const MatrixView<T> stored = view_of(memory_.data());
    for_each_referenced([&](Index i, Index j) {
      stored(i, j) = narrow<T>(layout.conjugated ? std::conj(values(i, j)) : values(i, j));
    });
    original_ = memory_;
    if (layout.home != Home::plain) {
      make_resident(stored);
    }
  }

  [[nodiscard]] MatrixView<T> view() {
    return resident_ ? MatrixView<T>(*resident_) : view_of(memory_.data());
  }
  [[nodiscard]] MatrixView<const T> view() const {
    return resident_ ? MatrixView<const T>(*resident_) : on_host();
  }

  /// What the view shows now, with zeros outside the triangle.
  [[nodiscard]] Dense values() const { return triangular(Dense::of(on_host()), triangle_); }

  /// Whether no bit has changed.
  [[nodiscard]] ::testing::AssertionResult unchanged() const { return same_bits(original_); }

  [[nodiscard]] ::testing::AssertionResult canaries_intact() const {
    std::vector<T> expected = original_;
    const MatrixView<T> stored = view_of(expected.data());
    const MatrixView<const T> now = on_host();
    for_each_referenced([&](Index i, Index j) { stored(i, j) = now(i, j); });
    return same_bits(expected);
  }

  /// Whether the referenced part is_close() to that of `expected`, with the canaries intact.
  [[nodiscard]] ::testing::AssertionResult holds(const Dense& expected, double scale) const {
    const ::testing::AssertionResult intact = canaries_intact();
    return intact ? is_close<T>(values(), triangular(expected, triangle_), scale) : intact;
  }

  /// Whether every bit is that of a matrix of the same shape and layout.
  [[nodiscard]] ::testing::AssertionResult identical_to(const TestMatrix& other) const {
    return same_bits(other.memory_);
  }

 private:
  static constexpr Index margin = 5;

  void make_resident(MatrixView<T> stored) {
    resident_ = std::make_shared<Resident<T>>(
        Resident<T>::borrowing(stored, {layout_.home == Home::written_through}));
    if (layout_.home != Home::device_only) {
      return;
    }
    // Adding zero there leaves the device with the only valid copy.
    const std::vector<T> zeros(std::max(rows_, cols_));
    gemm(*layout_.context, 1, col_major(zeros.data(), rows_, 1), col_major(zeros.data(), 1, cols_),
         1, layout_.conjugated ? resident_->conjugated() : MatrixView<T>(*resident_), {Mode::gpu});
    if (!resident_->copies().host) {
      for_each_referenced([&](Index i, Index j) { stored(i, j) = NAN; });
    }
  }

  [[nodiscard]] MatrixView<const T> on_host() const {
    return resident_ ? resident_->read() : view_of(memory_.data());
  }

  template <class U>
  [[nodiscard]] MatrixView<U> view_of(U* memory) const {
    return MatrixView<U>(memory + margin, rows_, cols_, ld_, layout_.order, MemorySpace::host,
                         layout_.conjugated)
        .stepping(layout_.step);
  }

  template <class Visit>
  void for_each_referenced(Visit visit) const {
    for (Index j = 0; j < cols_; ++j) {
      for (Index i = 0; i < rows_; ++i) {
        if (is_inside(triangle_, i, j)) {
          visit(i, j);
        }
      }
    }
  }

  [[nodiscard]] ::testing::AssertionResult same_bits(const std::vector<T>& expected) const {
    static_cast<void>(on_host());
    const auto* now = reinterpret_cast<const char*>(memory_.data());
    const auto* end = now + memory_.size() * sizeof(T);
    const auto* wanted = reinterpret_cast<const char*>(expected.data());
    if (std::equal(now, end, wanted)) {
      return ::testing::AssertionSuccess();
    }
    const auto at = static_cast<Index>((std::mismatch(now, end, wanted).first - now) / sizeof(T));
    return ::testing::AssertionFailure()
           << "the element at offset " << at - margin << " (leading dimension " << ld_ << ") is "
           << memory_[at] << ", not " << expected[at];
  }

  Index rows_;
  Index cols_;
  Index ld_;
  Layout layout_;
  std::optional<Triangle> triangle_;
  std::vector<T> memory_;
  std::vector<T> original_;
  std::shared_ptr<Resident<T>> resident_;
};

}  // namespace breakeven::testing

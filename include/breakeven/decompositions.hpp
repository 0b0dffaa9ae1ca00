#pragma once

#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/detail/operand.hpp>
#include <breakeven/flags.hpp>

#include <complex>
#include <optional>
#include <span>

// QR, least squares, eigenvalues and the SVD of an m x n matrix, where p is min(m, n). Inputs are
// never changed. A NaN or an infinity in one throws NonFiniteInput, and an iteration that fails
// throws NoConvergence; the outputs then hold nothing in particular.
namespace breakeven {

struct DecompositionOptions {
  std::optional<Mode> mode{};
};

/// Some eigenvalues, counted from zero in ascending order.
struct Subset {
  Index first = 0;
  Index count = 0;
};

struct HermitianOptions {
  Triangle triangle = Triangle::lower;  ///< The one that is read.
  std::optional<Mode> mode{};
  /// The outputs then have `count` values and columns.
  std::optional<Subset> subset{};
};

struct LeastSquaresOptions {
  /// Find the rank by an SVD, and of all the best fits give the shortest. Several times slower.
  bool minimum_norm = false;
  /// With `minimum_norm`: singular values up to this fraction of the largest count as zero. The
  /// default is max(m, n) times the type's epsilon.
  std::optional<double> cutoff{};
  std::optional<Mode> mode{};
};

struct Fit {
  Decision decision;
  Index rank = 0;
};

namespace detail {
BREAKEVEN_API Decision qr(Context& ctx, Operand a, std::optional<Operand> q, Operand r,
                          const DecompositionOptions& options);
BREAKEVEN_API Decision pivoted_qr(Context& ctx, Operand a, std::optional<Operand> q, Operand r,
                                  std::span<Index> order, const DecompositionOptions& options);
BREAKEVEN_API Fit least_squares(Context& ctx, Operand a, Operand b, Operand x,
                                const LeastSquaresOptions& options);
BREAKEVEN_API Decision eigh(Context& ctx, Operand a, Operand values, std::optional<Operand> vectors,
                            const HermitianOptions& options);
BREAKEVEN_API Decision generalized_eigh(Context& ctx, Operand a, Operand b, Operand values,
                                        std::optional<Operand> vectors,
                                        const HermitianOptions& options);
BREAKEVEN_API Decision eig(Context& ctx, Operand a, Operand values, std::optional<Operand> vectors,
                           const DecompositionOptions& options);
BREAKEVEN_API Decision svd(Context& ctx, Operand a, Operand u, Operand values, Operand vh,
                           const DecompositionOptions& options);
BREAKEVEN_API Decision singular_values(Context& ctx, Operand a, Operand values,
                                       const DecompositionOptions& options);

template <class T>
using ComplexOf = std::complex<Real<std::remove_const_t<T>>>;

template <class R>
Operand column_of(std::span<R> values) {
  return col_major(values.data(), static_cast<Index>(values.size()), 1);
}
}  // namespace detail

/// a = q r, where q has orthonormal columns and r has zeros below its diagonal. They are m x p and
/// p x n, or in full m x m and m x n.
template <Scalar T>
Decision qr(Context& ctx, InputView<T> a, MatrixView<T> q, MatrixView<T> r,
            const DecompositionOptions& options = {}) {
  return detail::qr(ctx, a, q, r, options);
}

/// The p x n factor r alone.
template <Scalar T>
Decision qr(Context& ctx, InputView<T> a, MatrixView<T> r,
            const DecompositionOptions& options = {}) {
  return detail::qr(ctx, a, std::nullopt, r, options);
}

/// As qr, where column j of q r is column order[j] of a. The order of the n columns makes r's
/// diagonal fall in magnitude, so that it shows the rank. The GPU gains only if a is tall.
template <Scalar T>
Decision pivoted_qr(Context& ctx, InputView<T> a, MatrixView<T> q, MatrixView<T> r,
                    std::span<Index> order, const DecompositionOptions& options = {}) {
  return detail::pivoted_qr(ctx, a, q, r, order, options);
}

/// Without q.
template <Scalar T>
Decision pivoted_qr(Context& ctx, InputView<T> a, MatrixView<T> r, std::span<Index> order,
                    const DecompositionOptions& options = {}) {
  return detail::pivoted_qr(ctx, a, std::nullopt, r, order, options);
}

/// Each column of x makes that of a x - b as short as it can be. If a is wide, x is the shortest
/// solution. Without `minimum_norm`, a rank below p throws RankDeficient. Errors leave x alone.
template <Scalar T>
Fit least_squares(Context& ctx, InputView<T> a, InputView<T> b, MatrixView<T> x,
                  const LeastSquaresOptions& options = {}) {
  return detail::least_squares(ctx, a, b, x, options);
}

/// The eigenvalues of a symmetric or Hermitian matrix in ascending order, and its orthonormal
/// eigenvectors as columns. Options::signs governs the sign (or phase) of each.
template <Scalar T>
Decision eigh(Context& ctx, InputView<T> a, std::span<Real<T>> values, MatrixView<T> vectors,
              const HermitianOptions& options = {}) {
  return detail::eigh(ctx, a, detail::column_of(values), vectors, options);
}

/// Those eigenvalues alone.
template <class T>
Decision eigenvalues(Context& ctx, MatrixView<T> a, std::span<Real<std::remove_const_t<T>>> values,
                     const HermitianOptions& options = {}) {
  return detail::eigh(ctx, a, detail::column_of(values), std::nullopt, options);
}

/// a v = value b v, for a positive definite b of which the same triangle is read. The vectors have
/// vᴴ b v = 1. Another b throws NotPositiveDefinite.
template <Scalar T>
Decision eigh(Context& ctx, InputView<T> a, InputView<T> b, std::span<Real<T>> values,
              MatrixView<T> vectors, const HermitianOptions& options = {}) {
  return detail::generalized_eigh(ctx, a, b, detail::column_of(values), vectors, options);
}

/// Those eigenvalues alone.
template <class T>
Decision eigenvalues(Context& ctx, MatrixView<T> a, InputView<std::remove_const_t<T>> b,
                     std::span<Real<std::remove_const_t<T>>> values,
                     const HermitianOptions& options = {}) {
  return detail::generalized_eigh(ctx, a, b, detail::column_of(values), std::nullopt, options);
}

/// The eigenvalues of any square matrix, and its right eigenvectors as columns of length 1.
/// Options::signs governs their order. If the vectors are dependent, it fills both outputs all the
/// same and then throws DefectiveMatrix.
template <class T>
Decision eig(Context& ctx, MatrixView<T> a, std::span<detail::ComplexOf<T>> values,
             MatrixView<detail::ComplexOf<T>> vectors, const DecompositionOptions& options = {}) {
  return detail::eig(ctx, a, detail::column_of(values), vectors, options);
}

/// Those eigenvalues alone, of a defective matrix too.
template <class T>
Decision eig(Context& ctx, MatrixView<T> a, std::span<detail::ComplexOf<T>> values,
             const DecompositionOptions& options = {}) {
  return detail::eig(ctx, a, detail::column_of(values), std::nullopt, options);
}

/// a = u diag(values) vh, with the p values in descending order. u and vh are m x p and p x n, or
/// in full m x m and n x n. Options::signs governs the vectors' signs.
template <Scalar T>
Decision svd(Context& ctx, InputView<T> a, MatrixView<T> u, std::span<Real<T>> values,
             MatrixView<T> vh, const DecompositionOptions& options = {}) {
  return detail::svd(ctx, a, u, detail::column_of(values), vh, options);
}

/// Those singular values alone.
template <class T>
Decision singular_values(Context& ctx, MatrixView<T> a,
                         std::span<Real<std::remove_const_t<T>>> values,
                         const DecompositionOptions& options = {}) {
  return detail::singular_values(ctx, a, detail::column_of(values), options);
}

}  // namespace breakeven

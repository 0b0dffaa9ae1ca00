#pragma once

#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/detail/operand.hpp>
#include <breakeven/flags.hpp>

#include <complex>
#include <optional>
#include <span>

// QR, least squares, eigenvalues and the SVD. Throughout, a is m x n and p is min(m, n). Outputs
// must have exactly the stated sizes, and inputs are never changed. A NaN or an infinity in an
// input throws NonFiniteInput, and an iteration that fails throws NoConvergence; the outputs are
// then unspecified. context.hpp states what all operations have in common.
namespace breakeven {

/// The options of qr, pivoted_qr, eig, svd and singular_values.
struct DecompositionOptions {
  std::optional<Mode> mode{};
};

/// Selects `count` consecutive eigenvalues from index `first`, where the smallest has index 0. The
/// range must lie within the matrix's order.
struct Subset {
  Index first = 0;
  Index count = 0;
};

/// The options of eigh and eigenvalues.
struct HermitianOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle that is read.
  std::optional<Mode> mode{};
  /// If set, only these eigenvalues are computed, and the outputs have `count` values and columns.
  std::optional<Subset> subset{};
};

/// The options of least_squares.
struct LeastSquaresOptions {
  /// Whether to find the rank by an SVD, and give the shortest of all the best fits. This takes a
  /// matrix of any rank, but is several times slower.
  bool minimum_norm = false;
  /// Singular values up to this fraction of the largest count as zero. It needs `minimum_norm`, and
  /// must be at least 0 and below 1. The default is max(m, n) times the type's epsilon.
  std::optional<double> cutoff{};
  std::optional<Mode> mode{};
};

/// What least_squares returns.
struct Fit {
  Decision decision;
  Index rank = 0;  ///< The rank of a that was found. Without `minimum_norm` it is always p.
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

/// Factors a = q r, where q has orthonormal columns and r has zeros below its diagonal. Pass an
/// m x p q and a p x n r for the thin factors, or m x m and m x n for the full ones.
template <Scalar T>
Decision qr(Context& ctx, InputView<T> a, MatrixView<T> q, MatrixView<T> r,
            const DecompositionOptions& options = {}) {
  return detail::qr(ctx, a, q, r, options);
}

/// Computes only the p x n factor r of a = q r.
template <Scalar T>
Decision qr(Context& ctx, InputView<T> a, MatrixView<T> r,
            const DecompositionOptions& options = {}) {
  return detail::qr(ctx, a, std::nullopt, r, options);
}

/// As qr, but with column pivoting: column j of q r is column order[j] of a, counted from zero.
/// `order` must have n elements. The diagonal of r falls in magnitude, so that it shows the rank.
/// The GPU gains only if a is tall.
template <Scalar T>
Decision pivoted_qr(Context& ctx, InputView<T> a, MatrixView<T> q, MatrixView<T> r,
                    std::span<Index> order, const DecompositionOptions& options = {}) {
  return detail::pivoted_qr(ctx, a, q, r, order, options);
}

/// Computes only `order` and the p x n factor r of the pivoted QR.
template <Scalar T>
Decision pivoted_qr(Context& ctx, InputView<T> a, MatrixView<T> r, std::span<Index> order,
                    const DecompositionOptions& options = {}) {
  return detail::pivoted_qr(ctx, a, std::nullopt, r, order, options);
}

/// Finds the n x k x that minimizes the 2-norm of each column of a x - b, where b is m x k. If a is
/// wide, x is the shortest solution. Returns the Decision and the rank of a. Without
/// `minimum_norm`, a rank below p throws RankDeficient. If the input is refused or the iteration
/// fails, x is unchanged.
template <Scalar T>
Fit least_squares(Context& ctx, InputView<T> a, InputView<T> b, MatrixView<T> x,
                  const LeastSquaresOptions& options = {}) {
  return detail::least_squares(ctx, a, b, x, options);
}

/// Computes the n eigenvalues of a symmetric or Hermitian matrix in ascending order, and its
/// orthonormal eigenvectors as the columns of the n x n `vectors`. It reads one triangle of a.
/// Options::signs governs the sign (or phase) of each vector.
template <Scalar T>
Decision eigh(Context& ctx, InputView<T> a, std::span<Real<T>> values, MatrixView<T> vectors,
              const HermitianOptions& options = {}) {
  return detail::eigh(ctx, a, detail::column_of(values), vectors, options);
}

/// Computes only the eigenvalues of a symmetric or Hermitian matrix, in ascending order.
template <class T>
Decision eigenvalues(Context& ctx, MatrixView<T> a, std::span<Real<std::remove_const_t<T>>> values,
                     const HermitianOptions& options = {}) {
  return detail::eigh(ctx, a, detail::column_of(values), std::nullopt, options);
}

/// As eigh above, for the generalized problem a v = value b v. b has the shape of a, and the same
/// triangle of it is read. The vectors are scaled so that vᴴ b v = 1. Throws NotPositiveDefinite if
/// b is not positive definite.
template <Scalar T>
Decision eigh(Context& ctx, InputView<T> a, InputView<T> b, std::span<Real<T>> values,
              MatrixView<T> vectors, const HermitianOptions& options = {}) {
  return detail::generalized_eigh(ctx, a, b, detail::column_of(values), vectors, options);
}

/// Computes only the eigenvalues of that generalized problem, in ascending order.
template <class T>
Decision eigenvalues(Context& ctx, MatrixView<T> a, InputView<std::remove_const_t<T>> b,
                     std::span<Real<std::remove_const_t<T>>> values,
                     const HermitianOptions& options = {}) {
  return detail::generalized_eigh(ctx, a, b, detail::column_of(values), std::nullopt, options);
}

/// Computes the n eigenvalues of any square matrix, and its right eigenvectors as columns of length
/// 1. Both are complex even if a is real, and Options::signs governs their order. If the vectors
/// are linearly dependent, it fills both outputs and then throws DefectiveMatrix.
template <class T>
Decision eig(Context& ctx, MatrixView<T> a, std::span<detail::ComplexOf<T>> values,
             MatrixView<detail::ComplexOf<T>> vectors, const DecompositionOptions& options = {}) {
  return detail::eig(ctx, a, detail::column_of(values), vectors, options);
}

/// Computes only the eigenvalues of any square matrix. It never throws DefectiveMatrix.
template <class T>
Decision eig(Context& ctx, MatrixView<T> a, std::span<detail::ComplexOf<T>> values,
             const DecompositionOptions& options = {}) {
  return detail::eig(ctx, a, detail::column_of(values), std::nullopt, options);
}

/// Factors a = u diag(values) vh, with the p singular values in descending order. Pass an m x p u
/// and a p x n vh for the thin factors, or m x m and n x n for the full ones. Options::signs
/// governs the vectors' signs.
template <Scalar T>
Decision svd(Context& ctx, InputView<T> a, MatrixView<T> u, std::span<Real<T>> values,
             MatrixView<T> vh, const DecompositionOptions& options = {}) {
  return detail::svd(ctx, a, u, detail::column_of(values), vh, options);
}

/// Computes only the p singular values of a, in descending order.
template <class T>
Decision singular_values(Context& ctx, MatrixView<T> a,
                         std::span<Real<std::remove_const_t<T>>> values,
                         const DecompositionOptions& options = {}) {
  return detail::singular_values(ctx, a, detail::column_of(values), options);
}

}  // namespace breakeven

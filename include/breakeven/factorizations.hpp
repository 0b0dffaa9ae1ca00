#pragma once

#include <breakeven/products.hpp>

#include <optional>
#include <span>

// LAPACK's solvers, with its conventions: factors overwrite a, solutions overwrite b, and pivots
// count from one. Where LAPACK sets a positive `info`, these throw SingularMatrix or
// NotPositiveDefinite, with a as LAPACK leaves it and b unchanged.
namespace breakeven {

struct LuOptions {
  std::optional<Mode> mode{};
};

struct LuSolveOptions {
  Transpose transpose = Transpose::none;  ///< Solve with the factored matrix, or its transpose.
  std::optional<Mode> mode{};
};

struct CholeskyOptions {
  Triangle triangle = Triangle::lower;
  std::optional<Mode> mode{};
};

struct TriangularSolveOptions {
  Triangle triangle = Triangle::lower;  ///< Of a, as the view shows it.
  Diagonal diagonal = Diagonal::stored;
  std::optional<Mode> mode{};
};

namespace detail {
enum class Stage : std::uint8_t { factor, factor_and_solve, solve, invert };

BREAKEVEN_API Decision lu(Context& ctx, Stage stage, Operand a, std::span<const Index> pivots,
                          Operand b, const LuSolveOptions& options);
BREAKEVEN_API Decision cholesky(Context& ctx, Stage stage, Operand a, Operand b,
                                const CholeskyOptions& options);
BREAKEVEN_API Decision trtrs(Context& ctx, Operand a, Operand b,
                             const TriangularSolveOptions& options);
BREAKEVEN_API Decision trtri(Context& ctx, Operand a, const TriangularSolveOptions& options);
}  // namespace detail

/// Factors an m x n matrix as P L U. `pivots` has min(m, n) elements.
template <Scalar T>
Decision getrf(Context& ctx, MatrixView<T> a, std::span<Index> pivots,
               const LuOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::factor, a, pivots, {}, {.mode = options.mode});
}

/// Solves with the factors from getrf.
template <Scalar T>
Decision getrs(Context& ctx, InputView<T> factors, std::span<const Index> pivots, MatrixView<T> b,
               const LuSolveOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::solve, factors, pivots, b, options);
}

/// getrf and then getrs.
template <Scalar T>
Decision gesv(Context& ctx, MatrixView<T> a, std::span<Index> pivots, MatrixView<T> b,
              const LuOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::factor_and_solve, a, pivots, b, {.mode = options.mode});
}

/// Replaces the factors from getrf with the inverse.
template <Scalar T>
Decision getri(Context& ctx, MatrixView<T> factors, std::span<const Index> pivots,
               const LuOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::invert, factors, pivots, {}, {.mode = options.mode});
}

/// Factors a positive definite matrix as L Lᴴ, or as Uᴴ U from its upper triangle.
template <Scalar T>
Decision potrf(Context& ctx, MatrixView<T> a, const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::factor, a, {}, options);
}

/// Solves with the factor from potrf.
template <Scalar T>
Decision potrs(Context& ctx, InputView<T> factor, MatrixView<T> b,
               const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::solve, factor, b, options);
}

/// potrf and then potrs.
template <Scalar T>
Decision posv(Context& ctx, MatrixView<T> a, MatrixView<T> b, const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::factor_and_solve, a, b, options);
}

/// Replaces the factor from potrf with the same triangle of the inverse.
template <Scalar T>
Decision potri(Context& ctx, MatrixView<T> factor, const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::invert, factor, {}, options);
}

/// b = a⁻¹ b, where a is triangular. A zero on the diagonal throws SingularMatrix.
template <Scalar T>
Decision trtrs(Context& ctx, InputView<T> a, MatrixView<T> b,
               const TriangularSolveOptions& options = {}) {
  return detail::trtrs(ctx, a, b, options);
}

/// Replaces a triangular matrix with its inverse. A zero on the diagonal throws SingularMatrix.
template <Scalar T>
Decision trtri(Context& ctx, MatrixView<T> a, const TriangularSolveOptions& options = {}) {
  return detail::trtri(ctx, a, options);
}

}  // namespace breakeven

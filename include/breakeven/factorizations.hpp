#pragma once

#include <breakeven/products.hpp>

#include <optional>
#include <span>

// LAPACK's solvers, with its conventions: factors overwrite a, solutions overwrite b, and pivots
// count from one. Except in getrf, a is n x n, `pivots` has n elements, and b has n rows and a
// column for each right-hand side. Where LAPACK sets a positive `info`, these throw SingularMatrix
// or NotPositiveDefinite, with a as LAPACK leaves it and b unchanged. context.hpp states what all
// operations have in common.
namespace breakeven {

/// The options of getrf, gesv, getri and Lu's constructor.
struct LuOptions {
  std::optional<Mode> mode{};
};

/// The options of getrs and Lu's solves.
struct LuSolveOptions {
  /// Whether to solve with the matrix that was factored, its transpose or its adjoint.
  Transpose transpose = Transpose::none;
  std::optional<Mode> mode{};
};

/// The options of the Cholesky routines.
struct CholeskyOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle that holds the matrix or its factor.
  std::optional<Mode> mode{};
};

/// The options of trtrs and trtri.
struct TriangularSolveOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle of a, as the view shows it.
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

/// Factors an m x n matrix in place as P L U, with partial pivoting. `pivots` must have min(m, n)
/// elements, and gets the row interchanges. Throws SingularMatrix if a pivot is exactly zero.
template <Scalar T>
Decision getrf(Context& ctx, MatrixView<T> a, std::span<Index> pivots,
               const LuOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::factor, a, pivots, {}, {.mode = options.mode});
}

/// Replaces b with the solution of a x = b, given the factors and pivots of a from getrf. A pivot
/// index outside 1 to n throws InvalidArgument. It does not check that the factors are nonsingular.
template <Scalar T>
Decision getrs(Context& ctx, InputView<T> factors, std::span<const Index> pivots, MatrixView<T> b,
               const LuSolveOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::solve, factors, pivots, b, options);
}

/// Factors a as getrf does, and replaces b with the solution of a x = b. Throws SingularMatrix if a
/// pivot is exactly zero.
template <Scalar T>
Decision gesv(Context& ctx, MatrixView<T> a, std::span<Index> pivots, MatrixView<T> b,
              const LuOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::factor_and_solve, a, pivots, b, {.mode = options.mode});
}

/// Replaces the factors from getrf with the inverse of the matrix that was factored. Throws
/// SingularMatrix if U has a zero on its diagonal, and InvalidArgument for a pivot index outside 1
/// to n.
template <Scalar T>
Decision getri(Context& ctx, MatrixView<T> factors, std::span<const Index> pivots,
               const LuOptions& options = {}) {
  return detail::lu(ctx, detail::Stage::invert, factors, pivots, {}, {.mode = options.mode});
}

/// Factors a symmetric or Hermitian matrix in place: as L Lᴴ from its lower triangle, or as Uᴴ U
/// from its upper one. Throws NotPositiveDefinite if it is not positive definite.
template <Scalar T>
Decision potrf(Context& ctx, MatrixView<T> a, const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::factor, a, {}, options);
}

/// Replaces b with the solution of a x = b, given the factor of a from potrf. `options` must name
/// the triangle that potrf was given.
template <Scalar T>
Decision potrs(Context& ctx, InputView<T> factor, MatrixView<T> b,
               const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::solve, factor, b, options);
}

/// Factors a as potrf does, and replaces b with the solution of a x = b. Throws NotPositiveDefinite
/// if a is not positive definite.
template <Scalar T>
Decision posv(Context& ctx, MatrixView<T> a, MatrixView<T> b, const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::factor_and_solve, a, b, options);
}

/// Replaces the factor from potrf with the same triangle of the inverse of the matrix that was
/// factored. Throws SingularMatrix if the factor has a zero on its diagonal.
template <Scalar T>
Decision potri(Context& ctx, MatrixView<T> factor, const CholeskyOptions& options = {}) {
  return detail::cholesky(ctx, detail::Stage::invert, factor, {}, options);
}

/// Replaces b with a⁻¹ b, where a is triangular. A zero on a stored diagonal throws SingularMatrix.
template <Scalar T>
Decision trtrs(Context& ctx, InputView<T> a, MatrixView<T> b,
               const TriangularSolveOptions& options = {}) {
  return detail::trtrs(ctx, a, b, options);
}

/// Replaces a triangular matrix with its inverse. A zero on a stored diagonal throws
/// SingularMatrix.
template <Scalar T>
Decision trtri(Context& ctx, MatrixView<T> a, const TriangularSolveOptions& options = {}) {
  return detail::trtri(ctx, a, options);
}

}  // namespace breakeven

#pragma once

#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/detail/operand.hpp>
#include <breakeven/flags.hpp>

#include <optional>

// Solvers for square systems that keep no factors; reusable.hpp has those that do. context.hpp
// states what all operations have in common.
namespace breakeven {

/// What the caller knows of the matrix, which decides how it is factored. For every structure but
/// the general one, only one triangle is read.
enum class Structure : std::uint8_t {
  general,            ///< Any square matrix. It is factored by LU with partial pivoting.
  positive_definite,  ///< Symmetric or Hermitian positive definite. It is factored by Cholesky.
  symmetric,          ///< It equals its transpose, and may be indefinite.
  hermitian,          ///< It equals its adjoint, and may be indefinite.
};

/// The options of solve and solve_in_place.
struct SolveOptions {
  Structure structure = Structure::general;
  Triangle triangle = Triangle::lower;  ///< The triangle that is read, unless a is general.
  std::optional<Mode> mode{};           ///< Overrides the Context's mode for one call.
};

namespace detail {
BREAKEVEN_API Decision solve(Context& ctx, Operand a, Operand b, Operand x,
                             const SolveOptions& options);
BREAKEVEN_API Decision solve_in_place(Context& ctx, Operand a, Operand b,
                                      const SolveOptions& options);
}  // namespace detail

/// Solves a x = b, where a is n x n, and b and x are n x k. a and b are not changed.
///
/// Throws NotPositiveDefinite if the structure is positive_definite and a is not. The other
/// structures throw SingularMatrix if a pivot is exactly zero, and the symmetric and Hermitian ones
/// also throw NonFiniteInput for a NaN or an infinity. All of these leave x unchanged.
template <Scalar T>
Decision solve(Context& ctx, InputView<T> a, InputView<T> b, MatrixView<T> x,
               const SolveOptions& options = {}) {
  return detail::solve(ctx, a, b, x, options);
}

/// As solve, but the solution replaces b. The part of a that is read may be used as work space,
/// which saves copying it, so it is unspecified afterwards. SingularMatrix and NotPositiveDefinite
/// leave b unchanged.
template <Scalar T>
Decision solve_in_place(Context& ctx, MatrixView<T> a, MatrixView<T> b,
                        const SolveOptions& options = {}) {
  return detail::solve_in_place(ctx, a, b, options);
}

}  // namespace breakeven

#pragma once

#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/detail/operand.hpp>
#include <breakeven/flags.hpp>

#include <optional>

namespace breakeven {

enum class Structure : std::uint8_t {
  general,            ///< LU with partial pivoting.
  positive_definite,  ///< Cholesky, from one triangle of a symmetric or Hermitian matrix.
  symmetric,  ///< From one triangle of a matrix that equals its transpose, and may be indefinite.
  hermitian,  ///< Likewise for one that equals its adjoint.
};

struct SolveOptions {
  Structure structure = Structure::general;
  Triangle triangle = Triangle::lower;  ///< The one that is read, unless a is general.
  std::optional<Mode> mode{};           ///< Overrides the Context's for one call.
};

namespace detail {
BREAKEVEN_API Decision solve(Context& ctx, Operand a, Operand b, Operand x,
                             const SolveOptions& options);
BREAKEVEN_API Decision solve_in_place(Context& ctx, Operand a, Operand b,
                                      const SolveOptions& options);
}  // namespace detail

/// Solves a x = b for any number of right-hand sides; a and b stay unchanged.
/// SingularMatrix and NotPositiveDefinite leave x alone. So does NonFiniteInput, which only the
/// symmetric and Hermitian structures throw.
template <Scalar T>
Decision solve(Context& ctx, InputView<T> a, InputView<T> b, MatrixView<T> x,
               const SolveOptions& options = {}) {
  return detail::solve(ctx, a, b, x, options);
}

/// As solve, but the solution replaces b, and the part of a that is read may be used as work
/// space, which saves copying it. SingularMatrix and NotPositiveDefinite leave b alone.
template <Scalar T>
Decision solve_in_place(Context& ctx, MatrixView<T> a, MatrixView<T> b,
                        const SolveOptions& options = {}) {
  return detail::solve_in_place(ctx, a, b, options);
}

}  // namespace breakeven

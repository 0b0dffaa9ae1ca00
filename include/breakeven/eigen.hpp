#pragma once

#include <breakeven/breakeven.hpp>
#include <breakeven/eigen/async.hpp>
#include <breakeven/eigen/decompositions.hpp>
#include <breakeven/eigen/pivoted_qr.hpp>
#include <breakeven/eigen/routines.hpp>
#include <breakeven/eigen/spectra.hpp>

// Products and solves that return Eigen matrices. A Matrix, Map, Ref, block, transpose or adjoint
// is read in place; any other expression is evaluated once. The `_into` forms write to a matrix
// that has its size already. With no Context, they use default_context().
namespace breakeven {
namespace detail {

/// A matrix, an expression or a selfadjointView.
template <class E>
concept EigenOperand = requires(const E& e) {
  typename E::Scalar;
  e.derived().rows();
};

}  // namespace detail

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix C>
Decision multiply_into(Context& ctx, const A& a, const B& b, C&& c,
                       const GemmOptions& options = {}) {
  return gemm(ctx, 1, a, b, 0, c, options);
}

template <class A, unsigned Part, detail::EigenMatrix B, detail::EigenMatrix C>
Decision multiply_into(Context& ctx, const Eigen::SelfAdjointView<A, Part>& a, const B& b, C&& c,
                       const GemmOptions& options = {}) {
  return hemm(ctx, 1, a.nestedExpression(), b, 0, c,
              {detail::triangle_of<Part>, From::left, options.mode});
}

template <detail::EigenMatrix A, class B, unsigned Part, detail::EigenMatrix C>
Decision multiply_into(Context& ctx, const A& a, const Eigen::SelfAdjointView<B, Part>& b, C&& c,
                       const GemmOptions& options = {}) {
  return hemm(ctx, 1, b.nestedExpression(), a, 0, c,
              {detail::triangle_of<Part>, From::right, options.mode});
}

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix X>
Decision solve_into(Context& ctx, const A& a, const B& b, X&& x, const SolveOptions& options = {}) {
  return solve(ctx, detail::Borrowed(a).view(), detail::Borrowed(b).view(), view(x), options);
}

/// Tries Cholesky on the view's triangle. An indefinite matrix is then filled out and solved by
/// LU. If `options` name another structure than the general one, only that is tried.
template <class A, unsigned Part, detail::EigenMatrix B, detail::EigenMatrix X>
Decision solve_into(Context& ctx, const Eigen::SelfAdjointView<A, Part>& a, const B& b, X&& x,
                    const SolveOptions& options = {}) {
  const detail::Borrowed given(b);
  const bool is_unknown = options.structure == Structure::general;
  try {
    return solve(ctx, detail::Borrowed(a.nestedExpression()).view(), given.view(), view(x),
                 {is_unknown ? Structure::positive_definite : options.structure,
                  detail::triangle_of<Part>, options.mode});
  } catch (const NotPositiveDefinite&) {
    if (!is_unknown) {
      throw;
    }
  }
  const Eigen::MatrixX<detail::ScalarOf<B>> full = a;
  return solve(ctx, view(full), given.view(), view(x), options);
}

template <detail::EigenOperand A, detail::EigenOperand B>
[[nodiscard]] detail::ResultFor<B> multiply(Context& ctx, const A& a, const B& b,
                                            const GemmOptions& options = {}) {
  detail::ResultFor<B> product;
  product.resize(a.rows(), b.cols());
  multiply_into(ctx, a, b, product, options);
  return product;
}

template <detail::EigenOperand A, detail::EigenMatrix B>
[[nodiscard]] detail::ResultFor<B> solve(Context& ctx, const A& a, const B& b,
                                         const SolveOptions& options = {}) {
  detail::ResultFor<B> x;
  x.resize(b.rows(), b.cols());
  solve_into(ctx, a, b, x, options);
  return x;
}

template <detail::EigenOperand A, detail::EigenOperand B>
[[nodiscard]] detail::ResultFor<B> multiply(const A& a, const B& b,
                                            const GemmOptions& options = {}) {
  return multiply(default_context(), a, b, options);
}

template <detail::EigenOperand A, detail::EigenMatrix B>
[[nodiscard]] detail::ResultFor<B> solve(const A& a, const B& b, const SolveOptions& options = {}) {
  return solve(default_context(), a, b, options);
}

template <detail::EigenOperand A, detail::EigenOperand B, detail::EigenMatrix C>
Decision multiply_into(const A& a, const B& b, C&& c, const GemmOptions& options = {}) {
  return multiply_into(default_context(), a, b, c, options);
}

template <detail::EigenOperand A, detail::EigenMatrix B, detail::EigenMatrix X>
Decision solve_into(const A& a, const B& b, X&& x, const SolveOptions& options = {}) {
  return solve_into(default_context(), a, b, x, options);
}

}  // namespace breakeven

#pragma once

#include <breakeven/breakeven.hpp>
#include <breakeven/eigen/async.hpp>
#include <breakeven/eigen/decompositions.hpp>
#include <breakeven/eigen/functions.hpp>
#include <breakeven/eigen/pivoted_qr.hpp>
#include <breakeven/eigen/routines.hpp>
#include <breakeven/eigen/spectra.hpp>
#include <breakeven/eigen/vectors.hpp>

// Products and solves on Eigen operands, which must all have one scalar type. A Matrix, Map, Ref,
// block, transpose or adjoint is read in place; any other expression is evaluated once. A view or a
// resident matrix may stand for any operand. The `_into` forms write to a matrix that already has
// its size and does not overlap an input. context.hpp states what all operations have in common.
namespace breakeven {
namespace detail {

/// A matrix, an expression, a selfadjointView or one of our own views.
template <class E>
concept EigenOperand = View<E> || requires(const E& e) {
  typename E::Scalar;
  e.derived().rows();
};

}  // namespace detail

/// Computes c = a b, as gemm does.
template <detail::Matrix A, detail::Matrix B, detail::Matrix C>
Decision multiply_into(Context& ctx, const A& a, const B& b, C&& c,
                       const GemmOptions& options = {}) {
  return gemm(ctx, 1, a, b, 0, c, options);
}

/// These two compute c = a b where one factor is a selfadjointView, as hemm does. They read only
/// the view's triangle, and ignore `options.split`.
template <class A, unsigned Part, detail::Matrix B, detail::Matrix C>
Decision multiply_into(Context& ctx, const Eigen::SelfAdjointView<A, Part>& a, const B& b, C&& c,
                       const GemmOptions& options = {}) {
  return hemm(ctx, 1, a.nestedExpression(), b, 0, c,
              {detail::triangle_of<Part>, From::left, options.mode});
}

template <detail::Matrix A, class B, unsigned Part, detail::Matrix C>
Decision multiply_into(Context& ctx, const A& a, const Eigen::SelfAdjointView<B, Part>& b, C&& c,
                       const GemmOptions& options = {}) {
  return hemm(ctx, 1, b.nestedExpression(), a, 0, c,
              {detail::triangle_of<Part>, From::right, options.mode});
}

/// Solves a x = b, as solve does for views, and throws the same errors.
template <detail::Matrix A, detail::Matrix B, detail::Matrix X>
Decision solve_into(Context& ctx, const A& a, const B& b, X&& x, const SolveOptions& options = {}) {
  return solve(ctx, detail::input(a).view(), detail::input(b).view(), detail::output(x), options);
}

/// Solves a x = b for a selfadjointView, whose triangle overrides `options.triangle`. It tries
/// Cholesky first. If a is not positive definite, it solves a full copy by LU and returns that
/// call's Decision. If `options` names a structure other than the general one, only that is tried.
template <class A, unsigned Part, detail::Matrix B, detail::Matrix X>
Decision solve_into(Context& ctx, const Eigen::SelfAdjointView<A, Part>& a, const B& b, X&& x,
                    const SolveOptions& options = {}) {
  const auto given = detail::input(b);
  const bool is_unknown = options.structure == Structure::general;
  try {
    return solve(ctx, detail::input(a.nestedExpression()).view(), given.view(), detail::output(x),
                 {is_unknown ? Structure::positive_definite : options.structure,
                  detail::triangle_of<Part>, options.mode});
  } catch (const NotPositiveDefinite&) {
    if (!is_unknown) {
      throw;
    }
  }
  const Eigen::MatrixX<detail::ScalarOf<B>> full = a;
  return solve(ctx, detail::output(full), given.view(), detail::output(x), options);
}

/// Returns a b, as multiply_into computes it. The result is a vector if b is one at compile time.
template <detail::EigenOperand A, detail::EigenOperand B>
[[nodiscard]] detail::ResultFor<B> multiply(Context& ctx, const A& a, const B& b,
                                            const GemmOptions& options = {}) {
  detail::ResultFor<B> product;
  product.resize(a.rows(), b.cols());
  multiply_into(ctx, a, b, product, options);
  return product;
}

/// Returns the x with a x = b, as solve_into computes it. It is a vector if b is one at compile
/// time.
template <detail::EigenOperand A, detail::Matrix B>
[[nodiscard]] detail::ResultFor<B> solve(Context& ctx, const A& a, const B& b,
                                         const SolveOptions& options = {}) {
  detail::ResultFor<B> x;
  x.resize(b.rows(), b.cols());
  solve_into(ctx, a, b, x, options);
  return x;
}

// The remaining overloads are those above, on default_context().

template <detail::EigenOperand A, detail::EigenOperand B>
[[nodiscard]] detail::ResultFor<B> multiply(const A& a, const B& b,
                                            const GemmOptions& options = {}) {
  return multiply(default_context(), a, b, options);
}

template <detail::EigenOperand A, detail::Matrix B>
[[nodiscard]] detail::ResultFor<B> solve(const A& a, const B& b, const SolveOptions& options = {}) {
  return solve(default_context(), a, b, options);
}

template <detail::EigenOperand A, detail::EigenOperand B, detail::Matrix C>
Decision multiply_into(const A& a, const B& b, C&& c, const GemmOptions& options = {}) {
  return multiply_into(default_context(), a, b, c, options);
}

template <detail::EigenOperand A, detail::Matrix B, detail::Matrix X>
Decision solve_into(const A& a, const B& b, X&& x, const SolveOptions& options = {}) {
  return solve_into(default_context(), a, b, x, options);
}

}  // namespace breakeven

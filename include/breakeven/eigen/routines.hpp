#pragma once

#include <breakeven/eigen/views.hpp>
#include <breakeven/factorizations.hpp>
#include <breakeven/products.hpp>
#include <breakeven/solve.hpp>

// The operations of products.hpp, solve.hpp and factorizations.hpp on Eigen operands. Each has the
// contract of the function of the same name there, and all its matrices must have one scalar type.
//
// An input may be any matrix expression. A Matrix, Map, Ref, block, transpose or adjoint is read in
// place, and anything else is evaluated once. An output must be writable and accepted by view(). It
// is never resized, so one of the wrong size throws InvalidArgument. A view or a resident matrix
// may stand for any operand.
namespace breakeven {

template <detail::Matrix A, detail::Matrix B, detail::Matrix C>
requires detail::HasEigen<A, B, C> Decision gemm(Context& ctx, detail::ScalarOf<C> alpha,
                                                 const A& a, const B& b, detail::ScalarOf<C> beta,
                                                 C&& c, const GemmOptions& options = {}) {
  return gemm(ctx, alpha, detail::input(a).view(), detail::input(b).view(), beta, detail::output(c),
              options);
}

template <detail::Matrix A, detail::Matrix X, detail::Matrix Y>
requires detail::HasEigen<A, X, Y> Decision gemv(Context& ctx, detail::ScalarOf<Y> alpha,
                                                 const A& a, const X& x, detail::ScalarOf<Y> beta,
                                                 Y&& y, const GemvOptions& options = {}) {
  return gemv(ctx, alpha, detail::input(a).view(), detail::input(x).view(), beta, detail::output(y),
              options);
}

template <detail::Matrix A, detail::Matrix X, detail::Matrix Y>
requires detail::HasEigen<A, X, Y> Decision symv(Context& ctx, detail::ScalarOf<Y> alpha,
                                                 const A& a, const X& x, detail::ScalarOf<Y> beta,
                                                 Y&& y, const SymvOptions& options = {}) {
  return symv(ctx, alpha, detail::input(a).view(), detail::input(x).view(), beta, detail::output(y),
              options);
}

template <detail::Matrix A, detail::Matrix X, detail::Matrix Y>
requires detail::HasEigen<A, X, Y> Decision hemv(Context& ctx, detail::ScalarOf<Y> alpha,
                                                 const A& a, const X& x, detail::ScalarOf<Y> beta,
                                                 Y&& y, const SymvOptions& options = {}) {
  return hemv(ctx, alpha, detail::input(a).view(), detail::input(x).view(), beta, detail::output(y),
              options);
}

template <detail::Matrix A, detail::Matrix X>
requires detail::HasEigen<A, X> Decision trmv(Context& ctx, const A& a, X&& x,
                                              const TrmvOptions& options = {}) {
  return trmv(ctx, detail::input(a).view(), detail::output(x), options);
}

template <detail::Matrix A, detail::Matrix X>
requires detail::HasEigen<A, X> Decision trsv(Context& ctx, const A& a, X&& x,
                                              const TrmvOptions& options = {}) {
  return trsv(ctx, detail::input(a).view(), detail::output(x), options);
}

template <detail::Matrix A, detail::Matrix B, detail::Matrix C>
requires detail::HasEigen<A, B, C> Decision symm(Context& ctx, detail::ScalarOf<C> alpha,
                                                 const A& a, const B& b, detail::ScalarOf<C> beta,
                                                 C&& c, const SymmetricOptions& options = {}) {
  return symm(ctx, alpha, detail::input(a).view(), detail::input(b).view(), beta, detail::output(c),
              options);
}

template <detail::Matrix A, detail::Matrix B, detail::Matrix C>
requires detail::HasEigen<A, B, C> Decision hemm(Context& ctx, detail::ScalarOf<C> alpha,
                                                 const A& a, const B& b, detail::ScalarOf<C> beta,
                                                 C&& c, const SymmetricOptions& options = {}) {
  return hemm(ctx, alpha, detail::input(a).view(), detail::input(b).view(), beta, detail::output(c),
              options);
}

template <detail::Matrix A, detail::Matrix C>
requires detail::HasEigen<A, C> Decision syrk(Context& ctx, detail::ScalarOf<C> alpha, const A& a,
                                              detail::ScalarOf<C> beta, C&& c,
                                              const RankUpdateOptions& options = {}) {
  return syrk(ctx, alpha, detail::input(a).view(), beta, detail::output(c), options);
}

template <detail::Matrix A, detail::Matrix C>
requires detail::HasEigen<A, C> Decision herk(Context& ctx, Real<detail::ScalarOf<C>> alpha,
                                              const A& a, Real<detail::ScalarOf<C>> beta, C&& c,
                                              const RankUpdateOptions& options = {}) {
  return herk(ctx, alpha, detail::input(a).view(), beta, detail::output(c), options);
}

template <detail::Matrix A, detail::Matrix B, detail::Matrix C>
requires detail::HasEigen<A, B, C> Decision syr2k(Context& ctx, detail::ScalarOf<C> alpha,
                                                  const A& a, const B& b, detail::ScalarOf<C> beta,
                                                  C&& c, const RankUpdateOptions& options = {}) {
  return syr2k(ctx, alpha, detail::input(a).view(), detail::input(b).view(), beta,
               detail::output(c), options);
}

template <detail::Matrix A, detail::Matrix B, detail::Matrix C>
requires detail::HasEigen<A, B, C> Decision her2k(Context& ctx, detail::ScalarOf<C> alpha,
                                                  const A& a, const B& b,
                                                  Real<detail::ScalarOf<C>> beta, C&& c,
                                                  const RankUpdateOptions& options = {}) {
  return her2k(ctx, alpha, detail::input(a).view(), detail::input(b).view(), beta,
               detail::output(c), options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision trmm(Context& ctx, detail::ScalarOf<B> alpha, const A& a,
                                              B&& b, const TriangularOptions& options = {}) {
  return trmm(ctx, alpha, detail::input(a).view(), detail::output(b), options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision trsm(Context& ctx, detail::ScalarOf<B> alpha, const A& a,
                                              B&& b, const TriangularOptions& options = {}) {
  return trsm(ctx, alpha, detail::input(a).view(), detail::output(b), options);
}

template <detail::Matrix X, detail::Matrix C>
requires detail::HasEigen<X, C> Decision
gram(Context& ctx, const X& x,
     const Eigen::Ref<const Eigen::VectorX<Real<detail::ScalarOf<C>>>>& weights, C&& c,
     const GramOptions& options = {}) {
  return gram(ctx, detail::input(x).view(),
              {weights.data(), static_cast<std::size_t>(weights.size())}, detail::output(c),
              options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision solve_in_place(Context& ctx, A&& a, B&& b,
                                                        const SolveOptions& options = {}) {
  return solve_in_place(ctx, detail::output(a), detail::output(b), options);
}

template <detail::HasEigen A>
Decision getrf(Context& ctx, A&& a, std::span<Index> pivots, const LuOptions& options = {}) {
  return getrf(ctx, detail::output(a), pivots, options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision getrs(Context& ctx, const A& factors,
                                               std::span<const Index> pivots, B&& b,
                                               const LuSolveOptions& options = {}) {
  return getrs(ctx, detail::input(factors).view(), pivots, detail::output(b), options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision gesv(Context& ctx, A&& a, std::span<Index> pivots, B&& b,
                                              const LuOptions& options = {}) {
  return gesv(ctx, detail::output(a), pivots, detail::output(b), options);
}

template <detail::HasEigen A>
Decision getri(Context& ctx, A&& factors, std::span<const Index> pivots,
               const LuOptions& options = {}) {
  return getri(ctx, detail::output(factors), pivots, options);
}

template <detail::HasEigen A>
Decision potrf(Context& ctx, A&& a, const CholeskyOptions& options = {}) {
  return potrf(ctx, detail::output(a), options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision potrs(Context& ctx, const A& factor, B&& b,
                                               const CholeskyOptions& options = {}) {
  return potrs(ctx, detail::input(factor).view(), detail::output(b), options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision posv(Context& ctx, A&& a, B&& b,
                                              const CholeskyOptions& options = {}) {
  return posv(ctx, detail::output(a), detail::output(b), options);
}

template <detail::HasEigen A>
Decision potri(Context& ctx, A&& factor, const CholeskyOptions& options = {}) {
  return potri(ctx, detail::output(factor), options);
}

template <detail::Matrix A, detail::Matrix B>
requires detail::HasEigen<A, B> Decision trtrs(Context& ctx, const A& a, B&& b,
                                               const TriangularSolveOptions& options = {}) {
  return trtrs(ctx, detail::input(a).view(), detail::output(b), options);
}

template <detail::HasEigen A>
Decision trtri(Context& ctx, A&& a, const TriangularSolveOptions& options = {}) {
  return trtri(ctx, detail::output(a), options);
}

}  // namespace breakeven

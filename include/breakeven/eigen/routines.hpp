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
// is never resized, so one of the wrong size throws InvalidArgument.
namespace breakeven {

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix C>
Decision gemm(Context& ctx, detail::ScalarOf<C> alpha, const A& a, const B& b,
              detail::ScalarOf<C> beta, C&& c, const GemmOptions& options = {}) {
  return gemm(ctx, alpha, detail::Borrowed(a).view(), detail::Borrowed(b).view(), beta, view(c),
              options);
}

template <detail::EigenMatrix A, detail::EigenMatrix X, detail::EigenMatrix Y>
Decision gemv(Context& ctx, detail::ScalarOf<Y> alpha, const A& a, const X& x,
              detail::ScalarOf<Y> beta, Y&& y, const GemvOptions& options = {}) {
  return gemv(ctx, alpha, detail::Borrowed(a).view(), detail::Borrowed(x).view(), beta, view(y),
              options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix C>
Decision symm(Context& ctx, detail::ScalarOf<C> alpha, const A& a, const B& b,
              detail::ScalarOf<C> beta, C&& c, const SymmetricOptions& options = {}) {
  return symm(ctx, alpha, detail::Borrowed(a).view(), detail::Borrowed(b).view(), beta, view(c),
              options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix C>
Decision hemm(Context& ctx, detail::ScalarOf<C> alpha, const A& a, const B& b,
              detail::ScalarOf<C> beta, C&& c, const SymmetricOptions& options = {}) {
  return hemm(ctx, alpha, detail::Borrowed(a).view(), detail::Borrowed(b).view(), beta, view(c),
              options);
}

template <detail::EigenMatrix A, detail::EigenMatrix C>
Decision syrk(Context& ctx, detail::ScalarOf<C> alpha, const A& a, detail::ScalarOf<C> beta, C&& c,
              const RankUpdateOptions& options = {}) {
  return syrk(ctx, alpha, detail::Borrowed(a).view(), beta, view(c), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix C>
Decision herk(Context& ctx, Real<detail::ScalarOf<C>> alpha, const A& a,
              Real<detail::ScalarOf<C>> beta, C&& c, const RankUpdateOptions& options = {}) {
  return herk(ctx, alpha, detail::Borrowed(a).view(), beta, view(c), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix C>
Decision syr2k(Context& ctx, detail::ScalarOf<C> alpha, const A& a, const B& b,
               detail::ScalarOf<C> beta, C&& c, const RankUpdateOptions& options = {}) {
  return syr2k(ctx, alpha, detail::Borrowed(a).view(), detail::Borrowed(b).view(), beta, view(c),
               options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix C>
Decision her2k(Context& ctx, detail::ScalarOf<C> alpha, const A& a, const B& b,
               Real<detail::ScalarOf<C>> beta, C&& c, const RankUpdateOptions& options = {}) {
  return her2k(ctx, alpha, detail::Borrowed(a).view(), detail::Borrowed(b).view(), beta, view(c),
               options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision trmm(Context& ctx, detail::ScalarOf<B> alpha, const A& a, B&& b,
              const TriangularOptions& options = {}) {
  return trmm(ctx, alpha, detail::Borrowed(a).view(), view(b), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision trsm(Context& ctx, detail::ScalarOf<B> alpha, const A& a, B&& b,
              const TriangularOptions& options = {}) {
  return trsm(ctx, alpha, detail::Borrowed(a).view(), view(b), options);
}

template <detail::EigenMatrix X, detail::EigenMatrix C>
Decision gram(Context& ctx, const X& x,
              const Eigen::Ref<const Eigen::VectorX<Real<detail::ScalarOf<C>>>>& weights, C&& c,
              const GramOptions& options = {}) {
  return gram(ctx, detail::Borrowed(x).view(),
              {weights.data(), static_cast<std::size_t>(weights.size())}, view(c), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision solve_in_place(Context& ctx, A&& a, B&& b, const SolveOptions& options = {}) {
  return solve_in_place(ctx, view(a), view(b), options);
}

template <detail::EigenMatrix A>
Decision getrf(Context& ctx, A&& a, std::span<Index> pivots, const LuOptions& options = {}) {
  return getrf(ctx, view(a), pivots, options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision getrs(Context& ctx, const A& factors, std::span<const Index> pivots, B&& b,
               const LuSolveOptions& options = {}) {
  return getrs(ctx, detail::Borrowed(factors).view(), pivots, view(b), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision gesv(Context& ctx, A&& a, std::span<Index> pivots, B&& b, const LuOptions& options = {}) {
  return gesv(ctx, view(a), pivots, view(b), options);
}

template <detail::EigenMatrix A>
Decision getri(Context& ctx, A&& factors, std::span<const Index> pivots,
               const LuOptions& options = {}) {
  return getri(ctx, view(factors), pivots, options);
}

template <detail::EigenMatrix A>
Decision potrf(Context& ctx, A&& a, const CholeskyOptions& options = {}) {
  return potrf(ctx, view(a), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision potrs(Context& ctx, const A& factor, B&& b, const CholeskyOptions& options = {}) {
  return potrs(ctx, detail::Borrowed(factor).view(), view(b), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision posv(Context& ctx, A&& a, B&& b, const CholeskyOptions& options = {}) {
  return posv(ctx, view(a), view(b), options);
}

template <detail::EigenMatrix A>
Decision potri(Context& ctx, A&& factor, const CholeskyOptions& options = {}) {
  return potri(ctx, view(factor), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision trtrs(Context& ctx, const A& a, B&& b, const TriangularSolveOptions& options = {}) {
  return trtrs(ctx, detail::Borrowed(a).view(), view(b), options);
}

template <detail::EigenMatrix A>
Decision trtri(Context& ctx, A&& a, const TriangularSolveOptions& options = {}) {
  return trtri(ctx, view(a), options);
}

}  // namespace breakeven

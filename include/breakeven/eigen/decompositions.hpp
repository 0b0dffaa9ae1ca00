#pragma once

#include <breakeven/decompositions.hpp>
#include <breakeven/eigen/views.hpp>

#include <algorithm>

// The decompositions on Eigen operands. Each has the contract of the function of the same name in
// <breakeven/decompositions.hpp>, and takes inputs as those in eigen/routines.hpp do. There are
// three forms: one writes to outputs that you pass, one returns its results, and one does that on
// default_context().
namespace breakeven {
namespace detail {

template <class E>
using RealVectorFor = Eigen::VectorX<Real<ScalarOf<E>>>;

template <class R>
std::span<R> span_of(Eigen::Ref<Eigen::VectorX<R>>& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

/// The room to make. A subset that is out of range is for the call to refuse.
inline Index value_count(Index order, const HermitianOptions& options) {
  return options.subset ? std::clamp<Index>(options.subset->count, 0, order) : order;
}

}  // namespace detail

// These write to outputs that must already have their sizes, and are never resized.

template <detail::Matrix A, detail::Matrix Q, detail::Matrix R>
requires detail::HasEigen<A, Q, R> Decision qr(Context& ctx, const A& a, Q&& q, R&& r,
                                               const DecompositionOptions& options = {}) {
  return qr(ctx, detail::input(a).view(), detail::output(q), detail::output(r), options);
}

template <detail::Matrix A, detail::Matrix R>
requires detail::HasEigen<A, R> Decision qr(Context& ctx, const A& a, R&& r,
                                            const DecompositionOptions& options = {}) {
  return qr(ctx, detail::input(a).view(), detail::output(r), options);
}

template <detail::Matrix A, detail::Matrix B, detail::Matrix X>
requires detail::HasEigen<A, B, X> Fit least_squares(Context& ctx, const A& a, const B& b, X&& x,
                                                     const LeastSquaresOptions& options = {}) {
  return least_squares(ctx, detail::input(a).view(), detail::input(b).view(), detail::output(x),
                       options);
}

template <detail::Matrix A, detail::Matrix V>
Decision eigh(Context& ctx, const A& a, Eigen::Ref<detail::RealVectorFor<A>> values, V&& vectors,
              const HermitianOptions& options = {}) {
  return eigh(ctx, detail::input(a).view(), detail::span_of(values), detail::output(vectors),
              options);
}

template <detail::Matrix A>
Decision eigenvalues(Context& ctx, const A& a, Eigen::Ref<detail::RealVectorFor<A>> values,
                     const HermitianOptions& options = {}) {
  return eigenvalues(ctx, detail::input(a).view(), detail::span_of(values), options);
}

template <detail::Matrix A, detail::Matrix U, detail::Matrix V>
Decision svd(Context& ctx, const A& a, U&& u, Eigen::Ref<detail::RealVectorFor<A>> values, V&& vh,
             const DecompositionOptions& options = {}) {
  return svd(ctx, detail::input(a).view(), detail::output(u), detail::span_of(values),
             detail::output(vh), options);
}

template <detail::Matrix A>
Decision singular_values(Context& ctx, const A& a, Eigen::Ref<detail::RealVectorFor<A>> values,
                         const DecompositionOptions& options = {}) {
  return singular_values(ctx, detail::input(a).view(), detail::span_of(values), options);
}

/// The options of the forms of qr, pivoted_qr and svd that return their factors.
struct FactorOptions {
  /// Whether the orthogonal factors are square. Otherwise they have min(m, n) vectors.
  bool full = false;
  std::optional<Mode> mode{};
};

/// The factors of a = q r, as qr returns them.
template <Scalar T>
struct QrFactors {
  Eigen::MatrixX<T> q;
  Eigen::MatrixX<T> r;
};

/// The solution x and the rank of a, as least_squares returns them.
template <class Solution>
struct LeastSquaresSolution {
  Solution x;
  Index rank = 0;
};

/// The eigenvalues in ascending order, and in column j of `vectors` the eigenvector of value j.
template <Scalar T>
struct Eigenpairs {
  Eigen::VectorX<Real<T>> values;
  Eigen::MatrixX<T> vectors;
};

/// The factors of a = u diag(values) vh, with the values in descending order.
template <Scalar T>
struct SvdFactors {
  Eigen::MatrixX<T> u;
  Eigen::VectorX<Real<T>> values;
  Eigen::MatrixX<T> vh;
};

/// Returns the thin QR factors of a, or with `options.full` the full ones.
template <detail::Matrix A>
[[nodiscard]] QrFactors<detail::ScalarOf<A>> qr(Context& ctx, const A& a,
                                                const FactorOptions& options = {}) {
  const Index inner = options.full ? a.rows() : std::min(a.rows(), a.cols());
  QrFactors<detail::ScalarOf<A>> result;
  result.q.resize(a.rows(), inner);
  result.r.resize(inner, a.cols());
  qr(ctx, a, result.q, result.r, {options.mode});
  return result;
}

/// Returns the least-squares solution of a x = b, and the rank of a. x is a vector if b is one at
/// compile time.
template <detail::Matrix A, detail::Matrix B>
[[nodiscard]] LeastSquaresSolution<detail::ResultFor<B>> least_squares(
    Context& ctx, const A& a, const B& b, const LeastSquaresOptions& options = {}) {
  LeastSquaresSolution<detail::ResultFor<B>> result;
  result.x.resize(a.cols(), b.cols());
  result.rank = least_squares(ctx, a, b, result.x, options).rank;
  return result;
}

/// Returns the eigenvalues and eigenvectors of a symmetric or Hermitian a, or a subset of them.
template <detail::Matrix A>
[[nodiscard]] Eigenpairs<detail::ScalarOf<A>> eigh(Context& ctx, const A& a,
                                                   const HermitianOptions& options = {}) {
  Eigenpairs<detail::ScalarOf<A>> result;
  result.values.resize(detail::value_count(a.rows(), options));
  result.vectors.resize(a.rows(), result.values.size());
  eigh(ctx, a, result.values, result.vectors, options);
  return result;
}

/// Returns the eigenvalues of a symmetric or Hermitian a, or a subset of them, in ascending order.
template <detail::Matrix A>
[[nodiscard]] detail::RealVectorFor<A> eigenvalues(Context& ctx, const A& a,
                                                   const HermitianOptions& options = {}) {
  detail::RealVectorFor<A> values(detail::value_count(a.rows(), options));
  eigenvalues(ctx, a, values, options);
  return values;
}

/// These two take a selfadjointView, and read the triangle that it names.
template <class A, unsigned Part>
[[nodiscard]] auto eigh(Context& ctx, const Eigen::SelfAdjointView<A, Part>& a,
                        const DecompositionOptions& options = {}) {
  return eigh(ctx, a.nestedExpression(), HermitianOptions{detail::triangle_of<Part>, options.mode});
}

template <class A, unsigned Part>
[[nodiscard]] auto eigenvalues(Context& ctx, const Eigen::SelfAdjointView<A, Part>& a,
                               const DecompositionOptions& options = {}) {
  return eigenvalues(ctx, a.nestedExpression(),
                     HermitianOptions{detail::triangle_of<Part>, options.mode});
}

/// Returns the thin singular value decomposition of a, or with `options.full` the full one.
template <detail::Matrix A>
[[nodiscard]] SvdFactors<detail::ScalarOf<A>> svd(Context& ctx, const A& a,
                                                  const FactorOptions& options = {}) {
  const Index count = std::min(a.rows(), a.cols());
  SvdFactors<detail::ScalarOf<A>> result;
  result.u.resize(a.rows(), options.full ? a.rows() : count);
  result.values.resize(count);
  result.vh.resize(options.full ? a.cols() : count, a.cols());
  svd(ctx, a, result.u, result.values, result.vh, {options.mode});
  return result;
}

/// Returns the min(m, n) singular values of a, in descending order.
template <detail::Matrix A>
[[nodiscard]] detail::RealVectorFor<A> singular_values(Context& ctx, const A& a,
                                                       const DecompositionOptions& options = {}) {
  detail::RealVectorFor<A> values(std::min(a.rows(), a.cols()));
  singular_values(ctx, a, values, options);
  return values;
}

// The remaining overloads return the same results, computed on default_context().

template <detail::Matrix A>
[[nodiscard]] auto qr(const A& a, const FactorOptions& options = {}) {
  return qr(default_context(), a, options);
}

template <detail::Matrix A, detail::Matrix B>
[[nodiscard]] auto least_squares(const A& a, const B& b, const LeastSquaresOptions& options = {}) {
  return least_squares(default_context(), a, b, options);
}

template <detail::Matrix A>
[[nodiscard]] auto eigh(const A& a, const HermitianOptions& options = {}) {
  return eigh(default_context(), a, options);
}

template <detail::Matrix A>
[[nodiscard]] auto eigenvalues(const A& a, const HermitianOptions& options = {}) {
  return eigenvalues(default_context(), a, options);
}

template <class A, unsigned Part>
[[nodiscard]] auto eigh(const Eigen::SelfAdjointView<A, Part>& a,
                        const DecompositionOptions& options = {}) {
  return eigh(default_context(), a, options);
}

template <class A, unsigned Part>
[[nodiscard]] auto eigenvalues(const Eigen::SelfAdjointView<A, Part>& a,
                               const DecompositionOptions& options = {}) {
  return eigenvalues(default_context(), a, options);
}

template <detail::Matrix A>
[[nodiscard]] auto svd(const A& a, const FactorOptions& options = {}) {
  return svd(default_context(), a, options);
}

template <detail::Matrix A>
[[nodiscard]] auto singular_values(const A& a, const DecompositionOptions& options = {}) {
  return singular_values(default_context(), a, options);
}

}  // namespace breakeven

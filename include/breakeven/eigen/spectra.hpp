#pragma once

#include <breakeven/eigen/decompositions.hpp>

// Generalized and nonsymmetric eigenproblems on Eigen operands. Each has the contract of the
// function of the same name in <breakeven/decompositions.hpp>.
namespace breakeven {
namespace detail {

template <class E>
using ComplexVectorFor = Eigen::VectorX<ComplexOf<ScalarOf<E>>>;

}  // namespace detail

// These write to outputs that must already have their sizes, and are never resized.

template <detail::Matrix A, detail::Matrix B, detail::Matrix V>
Decision eigh(Context& ctx, const A& a, const B& b, Eigen::Ref<detail::RealVectorFor<A>> values,
              V&& vectors, const HermitianOptions& options = {}) {
  return eigh(ctx, detail::input(a).view(), detail::input(b).view(), detail::span_of(values),
              detail::output(vectors), options);
}

template <detail::Matrix A, detail::Matrix B>
Decision eigenvalues(Context& ctx, const A& a, const B& b,
                     Eigen::Ref<detail::RealVectorFor<A>> values,
                     const HermitianOptions& options = {}) {
  return eigenvalues(ctx, detail::input(a).view(), detail::input(b).view(), detail::span_of(values),
                     options);
}

template <detail::Matrix A, detail::Matrix V>
Decision eig(Context& ctx, const A& a, Eigen::Ref<detail::ComplexVectorFor<A>> values, V&& vectors,
             const DecompositionOptions& options = {}) {
  return eig(ctx, detail::input(a).view(), detail::span_of(values), detail::output(vectors),
             options);
}

template <detail::Matrix A>
Decision eig(Context& ctx, const A& a, Eigen::Ref<detail::ComplexVectorFor<A>> values,
             const DecompositionOptions& options = {}) {
  return eig(ctx, detail::input(a).view(), detail::span_of(values), options);
}

/// The eigenvalues of a general matrix, and in column j of `vectors` the right eigenvector of value
/// j.
template <Scalar T>
struct ComplexEigenpairs {
  Eigen::VectorX<detail::ComplexOf<T>> values;
  Eigen::MatrixX<detail::ComplexOf<T>> vectors;
};

/// Returns the eigenvalues and eigenvectors of a v = value b v, or a subset of them. Throws
/// NotPositiveDefinite if b is not positive definite.
template <detail::Matrix A, detail::Matrix B>
[[nodiscard]] Eigenpairs<detail::ScalarOf<A>> eigh(Context& ctx, const A& a, const B& b,
                                                   const HermitianOptions& options = {}) {
  Eigenpairs<detail::ScalarOf<A>> result;
  result.values.resize(detail::value_count(a.rows(), options));
  result.vectors.resize(a.rows(), result.values.size());
  eigh(ctx, a, b, result.values, result.vectors, options);
  return result;
}

/// Returns the eigenvalues and right eigenvectors of a square matrix. Throws DefectiveMatrix if the
/// vectors are linearly dependent; to get them even so, use the form that takes outputs.
template <detail::Matrix A>
[[nodiscard]] ComplexEigenpairs<detail::ScalarOf<A>> eig(Context& ctx, const A& a,
                                                         const DecompositionOptions& options = {}) {
  ComplexEigenpairs<detail::ScalarOf<A>> result;
  result.values.resize(a.rows());
  result.vectors.resize(a.rows(), a.cols());
  eig(ctx, a, result.values, result.vectors, options);
  return result;
}

// The remaining overloads return the same results, computed on default_context().

template <detail::Matrix A, detail::Matrix B>
[[nodiscard]] auto eigh(const A& a, const B& b, const HermitianOptions& options = {}) {
  return eigh(default_context(), a, b, options);
}

template <detail::Matrix A>
[[nodiscard]] auto eig(const A& a, const DecompositionOptions& options = {}) {
  return eig(default_context(), a, options);
}

}  // namespace breakeven

#pragma once

#include <breakeven/eigen/decompositions.hpp>

// Generalized and nonsymmetric eigenproblems on Eigen operands, in the forms of decompositions.hpp.
namespace breakeven {
namespace detail {

template <class E>
using ComplexVectorFor = Eigen::VectorX<ComplexOf<ScalarOf<E>>>;

}  // namespace detail

template <detail::EigenMatrix A, detail::EigenMatrix B, detail::EigenMatrix V>
Decision eigh(Context& ctx, const A& a, const B& b, Eigen::Ref<detail::RealVectorFor<A>> values,
              V&& vectors, const HermitianOptions& options = {}) {
  return eigh(ctx, detail::Borrowed(a).view(), detail::Borrowed(b).view(), detail::span_of(values),
              view(vectors), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
Decision eigenvalues(Context& ctx, const A& a, const B& b,
                     Eigen::Ref<detail::RealVectorFor<A>> values,
                     const HermitianOptions& options = {}) {
  return eigenvalues(ctx, detail::Borrowed(a).view(), detail::Borrowed(b).view(),
                     detail::span_of(values), options);
}

template <detail::EigenMatrix A, detail::EigenMatrix V>
Decision eig(Context& ctx, const A& a, Eigen::Ref<detail::ComplexVectorFor<A>> values, V&& vectors,
             const DecompositionOptions& options = {}) {
  return eig(ctx, detail::Borrowed(a).view(), detail::span_of(values), view(vectors), options);
}

template <detail::EigenMatrix A>
Decision eig(Context& ctx, const A& a, Eigen::Ref<detail::ComplexVectorFor<A>> values,
             const DecompositionOptions& options = {}) {
  return eig(ctx, detail::Borrowed(a).view(), detail::span_of(values), options);
}

template <Scalar T>
struct ComplexEigenpairs {
  Eigen::VectorX<detail::ComplexOf<T>> values;
  Eigen::MatrixX<detail::ComplexOf<T>> vectors;
};

template <detail::EigenMatrix A, detail::EigenMatrix B>
[[nodiscard]] Eigenpairs<detail::ScalarOf<A>> eigh(Context& ctx, const A& a, const B& b,
                                                   const HermitianOptions& options = {}) {
  Eigenpairs<detail::ScalarOf<A>> result;
  result.values.resize(detail::value_count(a.rows(), options));
  result.vectors.resize(a.rows(), result.values.size());
  eigh(ctx, a, b, result.values, result.vectors, options);
  return result;
}

template <detail::EigenMatrix A>
[[nodiscard]] ComplexEigenpairs<detail::ScalarOf<A>> eig(Context& ctx, const A& a,
                                                         const DecompositionOptions& options = {}) {
  ComplexEigenpairs<detail::ScalarOf<A>> result;
  result.values.resize(a.rows());
  result.vectors.resize(a.rows(), a.cols());
  eig(ctx, a, result.values, result.vectors, options);
  return result;
}

template <detail::EigenMatrix A, detail::EigenMatrix B>
[[nodiscard]] auto eigh(const A& a, const B& b, const HermitianOptions& options = {}) {
  return eigh(default_context(), a, b, options);
}

template <detail::EigenMatrix A>
[[nodiscard]] auto eig(const A& a, const DecompositionOptions& options = {}) {
  return eig(default_context(), a, options);
}

}  // namespace breakeven

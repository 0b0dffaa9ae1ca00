#pragma once

#include <breakeven/eigen/views.hpp>
#include <breakeven/vectors.hpp>

// The operations of <breakeven/vectors.hpp>, and copy, on Eigen operands. Each has the contract of
// the function of the same name, and takes operands as those in eigen/routines.hpp do.
namespace breakeven {

template <detail::HasEigen X>
Decision scale(Context& ctx, detail::ScalarOf<X> alpha, X&& x, const VectorOptions& options = {}) {
  return scale(ctx, alpha, detail::output(x), options);
}

template <detail::Matrix X, detail::Matrix Y>
requires detail::HasEigen<X, Y> Decision axpy(Context& ctx, detail::ScalarOf<Y> alpha, const X& x,
                                              Y&& y, const VectorOptions& options = {}) {
  return axpy(ctx, alpha, detail::input(x).view(), detail::output(y), options);
}

template <detail::Matrix X, detail::Matrix Y>
requires detail::HasEigen<X, Y>
[[nodiscard]] auto dot(Context& ctx, const X& x, const Y& y, const VectorOptions& options = {}) {
  return dot(ctx, detail::input(x).view(), detail::input(y).view(), options);
}

template <detail::Matrix From, detail::Matrix To>
requires detail::HasEigen<From, To>
void copy(Context& ctx, const From& from, To&& to) {
  copy(ctx, detail::input(from).view(), detail::output(to));
}

/// These two return the norms as a vector.
template <detail::Matrix A>
[[nodiscard]] auto column_norms(Context& ctx, const A& a, const VectorOptions& options = {}) {
  Eigen::VectorX<Real<detail::ScalarOf<A>>> norms(a.cols());
  column_norms(ctx, detail::input(a).view(), std::span(norms.data(), norms.size()), options);
  return norms;
}

template <detail::Matrix A>
[[nodiscard]] auto row_norms(Context& ctx, const A& a, const VectorOptions& options = {}) {
  return column_norms(ctx, detail::input(a).view().transposed(), options);
}

}  // namespace breakeven

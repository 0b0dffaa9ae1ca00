#pragma once

#include <breakeven/eigen/decompositions.hpp>

#include <vector>

// Pivoted QR on Eigen operands, with the contract of pivoted_qr in <breakeven/decompositions.hpp>.
namespace breakeven {

/// These two write to outputs that must already have their sizes. `order` has an element for each
/// column of a.
template <detail::Matrix A, detail::Matrix Q, detail::Matrix R>
requires detail::HasEigen<A, Q, R> Decision pivoted_qr(Context& ctx, const A& a, Q&& q, R&& r,
                                                       std::span<Index> order,
                                                       const DecompositionOptions& options = {}) {
  return pivoted_qr(ctx, detail::input(a).view(), detail::output(q), detail::output(r), order,
                    options);
}

template <detail::Matrix A, detail::Matrix R>
requires detail::HasEigen<A, R> Decision pivoted_qr(Context& ctx, const A& a, R&& r,
                                                    std::span<Index> order,
                                                    const DecompositionOptions& options = {}) {
  return pivoted_qr(ctx, detail::input(a).view(), detail::output(r), order, options);
}

/// The result of pivoted_qr: column j of q r is column order[j] of a, counted from zero.
template <Scalar T>
struct PivotedQrFactors {
  Eigen::MatrixX<T> q;
  Eigen::MatrixX<T> r;
  std::vector<Index> order;
};

/// Returns the order of the columns with the thin factors, or with `options.full` the full ones.
template <detail::Matrix A>
[[nodiscard]] PivotedQrFactors<detail::ScalarOf<A>> pivoted_qr(Context& ctx, const A& a,
                                                               const FactorOptions& options = {}) {
  const Index inner = options.full ? a.rows() : std::min(a.rows(), a.cols());
  PivotedQrFactors<detail::ScalarOf<A>> result;
  result.q.resize(a.rows(), inner);
  result.r.resize(inner, a.cols());
  result.order.resize(static_cast<std::size_t>(a.cols()));
  pivoted_qr(ctx, a, result.q, result.r, result.order, {options.mode});
  return result;
}

/// Returns the same result, computed on default_context().
template <detail::Matrix A>
[[nodiscard]] auto pivoted_qr(const A& a, const FactorOptions& options = {}) {
  return pivoted_qr(default_context(), a, options);
}

}  // namespace breakeven

#pragma once

#include <breakeven/eigen/views.hpp>
#include <breakeven/functions.hpp>

// The operations of <breakeven/functions.hpp> on Eigen operands. Each has the contract of the
// function of the same name there, takes inputs as those in eigen/routines.hpp do, and returns its
// result. The forms without a context use default_context().
namespace breakeven {

template <detail::Matrix A>
[[nodiscard]] auto expm(Context& ctx, const A& a, const FunctionOptions& options = {}) {
  Eigen::MatrixX<detail::ScalarOf<A>> x(a.rows(), a.cols());
  expm(ctx, detail::input(a).view(), view(x), options);
  return x;
}

template <detail::Matrix A>
[[nodiscard]] auto sqrtm(Context& ctx, const A& a, const FunctionOptions& options = {}) {
  Eigen::MatrixX<detail::ScalarOf<A>> x(a.rows(), a.cols());
  sqrtm(ctx, detail::input(a).view(), view(x), options);
  return x;
}

template <detail::Matrix A>
[[nodiscard]] auto logm(Context& ctx, const A& a, const FunctionOptions& options = {}) {
  Eigen::MatrixX<detail::ScalarOf<A>> x(a.rows(), a.cols());
  logm(ctx, detail::input(a).view(), view(x), options);
  return x;
}

template <detail::Matrix A, detail::Matrix Q>
[[nodiscard]] auto solve_lyapunov(Context& ctx, const A& a, const Q& q,
                                  const FunctionOptions& options = {}) {
  Eigen::MatrixX<detail::ScalarOf<A>> x(q.rows(), q.cols());
  solve_lyapunov(ctx, detail::input(a).view(), detail::input(q).view(), view(x), options);
  return x;
}

template <detail::Matrix A, detail::Matrix B, detail::Matrix Q>
[[nodiscard]] auto solve_sylvester(Context& ctx, const A& a, const B& b, const Q& q,
                                   const FunctionOptions& options = {}) {
  Eigen::MatrixX<detail::ScalarOf<A>> x(q.rows(), q.cols());
  solve_sylvester(ctx, detail::input(a).view(), detail::input(b).view(), detail::input(q).view(),
                  view(x), options);
  return x;
}

template <detail::Matrix A, detail::Matrix B>
[[nodiscard]] auto distances(Context& ctx, const A& a, const B& b,
                             const DistanceOptions& options = {}) {
  Eigen::MatrixX<detail::ScalarOf<A>> d(a.rows(), b.rows());
  distances(ctx, detail::input(a).view(), detail::input(b).view(), view(d), options);
  return d;
}

template <detail::Matrix A>
[[nodiscard]] auto distances(Context& ctx, const A& a, const DistanceOptions& options = {}) {
  Eigen::VectorX<detail::ScalarOf<A>> d(a.rows() * (a.rows() - 1) / 2);
  distances(ctx, detail::input(a).view(), std::span(d.data(), d.size()), options);
  return d;
}

template <detail::Matrix A>
[[nodiscard]] auto expm(const A& a, const FunctionOptions& options = {}) {
  return expm(default_context(), a, options);
}

template <detail::Matrix A>
[[nodiscard]] auto sqrtm(const A& a, const FunctionOptions& options = {}) {
  return sqrtm(default_context(), a, options);
}

template <detail::Matrix A>
[[nodiscard]] auto logm(const A& a, const FunctionOptions& options = {}) {
  return logm(default_context(), a, options);
}

template <detail::Matrix A, detail::Matrix Q>
[[nodiscard]] auto solve_lyapunov(const A& a, const Q& q, const FunctionOptions& options = {}) {
  return solve_lyapunov(default_context(), a, q, options);
}

template <detail::Matrix A, detail::Matrix B, detail::Matrix Q>
[[nodiscard]] auto solve_sylvester(const A& a, const B& b, const Q& q,
                                   const FunctionOptions& options = {}) {
  return solve_sylvester(default_context(), a, b, q, options);
}

template <detail::Matrix A, detail::Matrix B>
[[nodiscard]] auto distances(const A& a, const B& b, const DistanceOptions& options = {}) {
  return distances(default_context(), a, b, options);
}

template <detail::Matrix A>
[[nodiscard]] auto distances(const A& a, const DistanceOptions& options = {}) {
  return distances(default_context(), a, options);
}

}  // namespace breakeven

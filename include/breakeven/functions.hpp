#pragma once

#include <breakeven/decompositions.hpp>

// Functions of a square matrix, matrix equations, and distances between points. The output has
// exactly the stated size, and inputs are never changed. A NaN or an infinity in an input throws
// NonFiniteInput. After any error but InvalidArgument the output is unspecified. context.hpp states
// what all operations have in common.
namespace breakeven {

/// The options of expm, sqrtm, logm, solve_lyapunov and solve_sylvester.
struct FunctionOptions {
  std::optional<Mode> mode{};
};

/// The options of distances.
struct DistanceOptions {
  Metric metric = Metric::euclidean;
  std::optional<Mode> mode{};
};

namespace detail {
BREAKEVEN_API Decision expm(Context& ctx, Operand a, Operand x, const FunctionOptions& options);
BREAKEVEN_API Decision sqrtm(Context& ctx, Operand a, Operand x, const FunctionOptions& options);
BREAKEVEN_API Decision logm(Context& ctx, Operand a, Operand x, const FunctionOptions& options);
BREAKEVEN_API Decision solve_lyapunov(Context& ctx, Operand a, Operand q, Operand x,
                                      const FunctionOptions& options);
BREAKEVEN_API Decision solve_sylvester(Context& ctx, Operand a, Operand b, Operand q, Operand x,
                                       const FunctionOptions& options);
BREAKEVEN_API Decision distances(Context& ctx, Operand a, std::optional<Operand> b, Operand d,
                                 const DistanceOptions& options);
}  // namespace detail

/// Writes the exponential of a to x.
template <Scalar T>
Decision expm(Context& ctx, InputView<T> a, MatrixView<T> x, const FunctionOptions& options = {}) {
  return detail::expm(ctx, a, x, options);
}

/// Writes the square root of a whose eigenvalues have no negative real part. Throws
/// NoPrincipalValue if a has no root, or if it is real and has a negative eigenvalue.
template <Scalar T>
Decision sqrtm(Context& ctx, InputView<T> a, MatrixView<T> x, const FunctionOptions& options = {}) {
  return detail::sqrtm(ctx, a, x, options);
}

/// Writes the logarithm of a whose eigenvalues have imaginary parts in (-π, π]. Throws
/// NoPrincipalValue if a is singular, or if it is real and has a negative eigenvalue.
template <Scalar T>
Decision logm(Context& ctx, InputView<T> a, MatrixView<T> x, const FunctionOptions& options = {}) {
  return detail::logm(ctx, a, x, options);
}

/// Solves a x + x aᴴ = q. Throws SingularEquation if it has no one solution.
template <Scalar T>
Decision solve_lyapunov(Context& ctx, InputView<T> a, InputView<T> q, MatrixView<T> x,
                        const FunctionOptions& options = {}) {
  return detail::solve_lyapunov(ctx, a, q, x, options);
}

/// Solves a x + x b = q, where a and b are square. Throws SingularEquation if an eigenvalue of a is
/// the negative of one of b.
template <Scalar T>
Decision solve_sylvester(Context& ctx, InputView<T> a, InputView<T> b, InputView<T> q,
                         MatrixView<T> x, const FunctionOptions& options = {}) {
  return detail::solve_sylvester(ctx, a, b, q, x, options);
}

/// Writes to d(i, j) the distance from row i of a to row j of b. The cosine distance from a point
/// that is zero is NaN, and so is the correlation distance from one that is constant.
template <std::floating_point T>
Decision distances(Context& ctx, InputView<T> a, InputView<T> b, MatrixView<T> d,
                   const DistanceOptions& options = {}) {
  return detail::distances(ctx, a, b, d, options);
}

/// Writes the m (m - 1) / 2 distances among the m rows of a: those from row 0 to each later row,
/// then those from row 1, and so on.
template <class T>
Decision distances(Context& ctx, MatrixView<T> a, std::span<std::remove_const_t<T>> d,
                   const DistanceOptions& options = {}) requires std::floating_point<T> {
  return detail::distances(ctx, a, std::nullopt, col_major(d.data(), std::ssize(d), 1), options);
}

}  // namespace breakeven

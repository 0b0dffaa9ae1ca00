#pragma once

#include <breakeven/detail/adapter.hpp>
#include <breakeven/factorizations.hpp>
#include <breakeven/resident.hpp>

#include <cmath>
#include <functional>
#include <vector>

// Factorizations that are made once and used for many solves, each of which is routed on its own.
// The factors are resident and written through, so they survive the loss of the device. The Context
// must outlive a factorization, and must not be moved from meanwhile. Any number of threads may
// solve at once. context.hpp states what all operations have in common.
namespace breakeven {

/// A determinant in a form that does not overflow: it equals sign * exp(log_abs). A complex sign
/// has magnitude 1.
template <Scalar T>
struct LogDeterminant {
  T sign = 1;
  Real<T> log_abs = 0;
};

/// The options of Cholesky's solves.
struct CholeskySolveOptions {
  std::optional<Mode> mode{};
};

/// The options of a factorization's inverse().
struct InverseOptions {
  std::optional<Mode> mode{};
};

namespace detail {
/// Copies a square matrix, or one triangle of a Hermitian one, and returns its 1-norm.
BREAKEVEN_API double copy_for_factoring(Context& ctx, Operand a, std::optional<Triangle> triangle,
                                        Operand factors);
BREAKEVEN_API void copy_right_sides(Context& ctx, Operand factors, Operand b, Operand x);
BREAKEVEN_API void mirror(Context& ctx, Operand matrix, Triangle given);

/// The 1-norm of an inverse, from a few solves in place with a matrix or its adjoint.
BREAKEVEN_API double estimate_inverse_norm(
    ScalarType scalar, Index n, const std::function<void(void* vector, bool adjoint)>& solve);

template <Scalar T>
LogDeterminant<T> log_diagonal(MatrixView<const T> matrix) {
  T sign = 1;
  double sum = 0;
  for (Index i = 0; i < matrix.rows(); ++i) {
    sign *= matrix(i, i) / std::abs(matrix(i, i));
    sum += std::log(static_cast<double>(std::abs(matrix(i, i))));
  }
  return {sign / std::abs(sign), static_cast<Real<T>>(sum)};
}
}  // namespace detail

/// The factorization a = P L U of a square matrix. It owns its factors, and can be moved but not
/// copied.
template <Scalar T>
class Lu {
 public:
  /// Factors a copy of a, which is not changed and need not outlive this. Throws InvalidArgument if
  /// a is not square, and SingularMatrix if a pivot is exactly zero.
  Lu(Context& ctx, InputView<T> a, const LuOptions& options = {})
      : ctx_(&ctx),
        factors_(a.rows(), a.cols(), {.write_through = true}),
        norm_(detail::copy_for_factoring(ctx, a, std::nullopt, factors_)),
        pivots_(static_cast<std::size_t>(a.rows())),
        decision_(getrf<T>(ctx, factors_, pivots_, options)) {}

  /// The same for an Eigen matrix or expression.
  template <detail::HasEigen A>
  Lu(Context& ctx, const A& a, const LuOptions& options = {})
      : Lu(ctx, detail::Adapter<A>::input(a).view(), options) {}

  /// Returns how the factoring was routed.
  [[nodiscard]] const Decision& decision() const { return decision_; }

  /// Computes x = a⁻¹ b, or the same with the transpose or adjoint of a if `options` says so. b has
  /// as many rows as a, and is not changed. x has the shape of b, and must not overlap it.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve(InputView<T> b, MatrixView<T> x, const LuSolveOptions& options = {}) const {
    detail::copy_right_sides(*ctx_, factors_, b, x);
    return solve_in_place(x, options);
  }

  /// As solve(), but the solution replaces b.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve_in_place(MatrixView<T> b, const LuSolveOptions& options = {}) const {
    return getrs<T>(*ctx_, factors_, pivots_, b, options);
  }

  /// These three take Eigen operands, if <breakeven/eigen.hpp> is included. The second returns x,
  /// which is a vector if b is one at compile time.
  template <class B, class X>
  requires detail::HasEigen<B, X> && detail::Matrix<X>
      // NOLINTNEXTLINE(modernize-use-nodiscard)
      Decision solve(const B& b, X&& x, const LuSolveOptions& options = {})
  const {
    return solve(detail::Adapter<B>::input(b).view(), detail::Adapter<X>::output(x), options);
  }

  template <detail::HasEigen B>
  [[nodiscard]] auto solve(const B& b, const LuSolveOptions& options = {}) const {
    auto x = detail::Adapter<B>::result_like(b);
    solve(b, x, options);
    return x;
  }

  template <detail::HasEigen B>
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve_in_place(B&& b, const LuSolveOptions& options = {}) const {
    return solve_in_place(detail::Adapter<B>::output(b), options);
  }

  /// Returns L below the diagonal, with its ones left out, and U on and above it.
  [[nodiscard]] const Resident<T>& factors() const { return factors_; }

  /// Returns the interchanges as getrf gives them: row i was swapped with row pivots()[i] - 1.
  [[nodiscard]] std::span<const Index> pivots() const { return pivots_; }

  /// Writes the inverse of a to a matrix of its size, which may be a view or an Eigen one.
  template <detail::Matrix X>
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision inverse(X&& result, const InverseOptions& options = {}) const {
    const MatrixView<T> to = detail::Adapter<X>::output(result);
    detail::copy(ctx_, factors_, to);
    return getri<T>(*ctx_, to, pivots_, {options.mode});
  }

  /// Returns the inverse of a as an Eigen matrix. It needs <breakeven/eigen.hpp>.
  template <class Same = T>
  [[nodiscard]] auto inverse(const InverseOptions& options = {}) const {
    typename detail::EigenMatrixOf<Same>::Type result(factors_.rows(), factors_.rows());
    inverse(result, options);
    return result;
  }

  /// Returns the determinant of a, which it computes on the host from the factors.
  [[nodiscard]] LogDeterminant<T> log_determinant() const {
    LogDeterminant<T> result = detail::log_diagonal<T>(factors_.read());
    for (Index i = 0; i < factors_.rows(); ++i) {
      result.sign = pivots_[i] == i + 1 ? result.sign : -result.sign;
    }
    return result;
  }

  /// Estimates the condition number of a in the 1-norm, from at most 12 solves each time it is
  /// called. The result is a lower bound that is seldom off by more than a factor of 3.
  [[nodiscard]] double condition() const {
    const Index n = factors_.rows();
    return norm_ * detail::estimate_inverse_norm(
                       detail::scalar_type_of<T>, n, [&](void* vector, bool adjoint) {
                         solve_in_place(col_major(static_cast<T*>(vector), n, 1),
                                        {adjoint ? Transpose::adjoint : Transpose::none});
                       });
  }

 private:
  Context* ctx_;
  Resident<T> factors_;
  double norm_;
  std::vector<Index> pivots_;
  Decision decision_;
};

/// The Cholesky factorization of a symmetric or Hermitian positive definite matrix. It owns its
/// factor, and can be moved but not copied.
template <Scalar T>
class Cholesky {
 public:
  /// Factors a copy of one triangle of a, which is not changed and need not outlive this. Throws
  /// InvalidArgument if a is not square, and NotPositiveDefinite if it is not positive definite.
  Cholesky(Context& ctx, InputView<T> a, const CholeskyOptions& options = {})
      : ctx_(&ctx),
        triangle_(options.triangle),
        factor_(a.rows(), a.cols(), {.write_through = true}),
        norm_(detail::copy_for_factoring(ctx, a, triangle_, factor_)),
        decision_(potrf<T>(ctx, factor_, options)) {}

  /// The same for an Eigen matrix or expression.
  template <detail::HasEigen A>
  Cholesky(Context& ctx, const A& a, const CholeskyOptions& options = {})
      : Cholesky(ctx, detail::Adapter<A>::input(a).view(), options) {}

  /// Returns how the factoring was routed.
  [[nodiscard]] const Decision& decision() const { return decision_; }

  /// Computes x = a⁻¹ b. b has as many rows as a, and is not changed. x has the shape of b, and
  /// must not overlap it.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve(InputView<T> b, MatrixView<T> x, const CholeskySolveOptions& options = {}) const {
    detail::copy_right_sides(*ctx_, factor_, b, x);
    return solve_in_place(x, options);
  }

  /// As solve(), but the solution replaces b.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve_in_place(MatrixView<T> b, const CholeskySolveOptions& options = {}) const {
    return potrs<T>(*ctx_, factor_, b, {triangle_, options.mode});
  }

  /// These three take Eigen operands, if <breakeven/eigen.hpp> is included. The second returns x,
  /// which is a vector if b is one at compile time.
  template <class B, class X>
  requires detail::HasEigen<B, X> && detail::Matrix<X>
      // NOLINTNEXTLINE(modernize-use-nodiscard)
      Decision solve(const B& b, X&& x, const CholeskySolveOptions& options = {})
  const {
    return solve(detail::Adapter<B>::input(b).view(), detail::Adapter<X>::output(x), options);
  }

  template <detail::HasEigen B>
  [[nodiscard]] auto solve(const B& b, const CholeskySolveOptions& options = {}) const {
    auto x = detail::Adapter<B>::result_like(b);
    solve(b, x, options);
    return x;
  }

  template <detail::HasEigen B>
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve_in_place(B&& b, const CholeskySolveOptions& options = {}) const {
    return solve_in_place(detail::Adapter<B>::output(b), options);
  }

  /// Returns L with a = L Lᴴ, or for the upper triangle U with a = Uᴴ U. The rest of it is zero.
  [[nodiscard]] const Resident<T>& factor() const { return factor_; }

  /// Writes the whole inverse of a to a matrix of its size, which may be a view or an Eigen one.
  template <detail::Matrix X>
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision inverse(X&& result, const InverseOptions& options = {}) const {
    const MatrixView<T> to = detail::Adapter<X>::output(result);
    detail::copy(ctx_, factor_, to);
    Decision decision = potri<T>(*ctx_, to, {triangle_, options.mode});
    detail::mirror(*ctx_, to, triangle_);
    return decision;
  }

  /// Returns the inverse of a as an Eigen matrix. It needs <breakeven/eigen.hpp>.
  template <class Same = T>
  [[nodiscard]] auto inverse(const InverseOptions& options = {}) const {
    typename detail::EigenMatrixOf<Same>::Type result(factor_.rows(), factor_.rows());
    inverse(result, options);
    return result;
  }

  /// Returns the determinant of a, whose sign is always 1.
  [[nodiscard]] LogDeterminant<T> log_determinant() const {
    return {1, 2 * detail::log_diagonal<T>(factor_.read()).log_abs};
  }

  /// Estimates the condition number of a in the 1-norm, as Lu::condition() does.
  [[nodiscard]] double condition() const {
    const Index n = factor_.rows();
    return norm_ * detail::estimate_inverse_norm(
                       detail::scalar_type_of<T>, n, [&](void* vector, bool /*adjoint*/) {
                         solve_in_place(col_major(static_cast<T*>(vector), n, 1));
                       });
  }

 private:
  Context* ctx_;
  Triangle triangle_;
  Resident<T> factor_;
  double norm_;
  Decision decision_;
};

template <class T>
Lu(Context&, MatrixView<T>, const LuOptions& = {}) -> Lu<std::remove_const_t<T>>;

template <class T>
Cholesky(Context&, MatrixView<T>, const CholeskyOptions& = {}) -> Cholesky<std::remove_const_t<T>>;

template <detail::HasEigen A>
Lu(Context&, const A&, const LuOptions& = {}) -> Lu<detail::ScalarOf<A>>;

template <detail::HasEigen A>
Cholesky(Context&, const A&, const CholeskyOptions& = {}) -> Cholesky<detail::ScalarOf<A>>;

}  // namespace breakeven

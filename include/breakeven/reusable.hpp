#pragma once

#include <breakeven/factorizations.hpp>
#include <breakeven/resident.hpp>

#include <cmath>
#include <functional>
#include <vector>

// Factor once, solve many times. The factors are resident, and written through, so they outlast the
// device. The Context must outlive these. Any number of threads may solve at once.
namespace breakeven {

/// The determinant is sign * exp(log_abs). A complex sign has magnitude 1.
template <Scalar T>
struct LogDeterminant {
  T sign = 1;
  Real<T> log_abs = 0;
};

struct CholeskySolveOptions {
  std::optional<Mode> mode{};
};

namespace detail {
/// Copies a square matrix, or one triangle of a Hermitian one, and returns its 1-norm.
BREAKEVEN_API double copy_for_factoring(Context& ctx, Operand a, std::optional<Triangle> triangle,
                                        Operand factors);
BREAKEVEN_API void copy_right_sides(Context& ctx, Operand factors, Operand b, Operand x);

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

/// P L U of a square matrix, which is not changed. Throws SingularMatrix.
template <Scalar T>
class Lu {
 public:
  Lu(Context& ctx, InputView<T> a, const LuOptions& options = {})
      : ctx_(&ctx),
        factors_(a.rows(), a.cols(), {.write_through = true}),
        norm_(detail::copy_for_factoring(ctx, a, std::nullopt, factors_)),
        pivots_(static_cast<std::size_t>(a.rows())),
        decision_(getrf<T>(ctx, factors_, pivots_, options)) {}

  /// How the factoring was routed.
  [[nodiscard]] const Decision& decision() const { return decision_; }

  /// x = a⁻¹ b.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve(InputView<T> b, MatrixView<T> x, const LuSolveOptions& options = {}) const {
    detail::copy_right_sides(*ctx_, factors_, b, x);
    return solve_in_place(x, options);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve_in_place(MatrixView<T> b, const LuSolveOptions& options = {}) const {
    return getrs<T>(*ctx_, factors_, pivots_, b, options);
  }

  [[nodiscard]] LogDeterminant<T> log_determinant() const {
    LogDeterminant<T> result = detail::log_diagonal<T>(factors_.read());
    for (Index i = 0; i < factors_.rows(); ++i) {
      result.sign = pivots_[i] == i + 1 ? result.sign : -result.sign;
    }
    return result;
  }

  /// The 1-norm condition number: a lower bound that is seldom off by more than a factor of 3.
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

/// The same for one triangle of a positive definite matrix. Throws NotPositiveDefinite.
template <Scalar T>
class Cholesky {
 public:
  Cholesky(Context& ctx, InputView<T> a, const CholeskyOptions& options = {})
      : ctx_(&ctx),
        triangle_(options.triangle),
        factor_(a.rows(), a.cols(), {.write_through = true}),
        norm_(detail::copy_for_factoring(ctx, a, triangle_, factor_)),
        decision_(potrf<T>(ctx, factor_, options)) {}

  [[nodiscard]] const Decision& decision() const { return decision_; }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve(InputView<T> b, MatrixView<T> x, const CholeskySolveOptions& options = {}) const {
    detail::copy_right_sides(*ctx_, factor_, b, x);
    return solve_in_place(x, options);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Decision solve_in_place(MatrixView<T> b, const CholeskySolveOptions& options = {}) const {
    return potrs<T>(*ctx_, factor_, b, {triangle_, options.mode});
  }

  [[nodiscard]] LogDeterminant<T> log_determinant() const {
    return {1, 2 * detail::log_diagonal<T>(factor_.read()).log_abs};
  }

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

}  // namespace breakeven

#pragma once

#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/detail/operand.hpp>
#include <breakeven/flags.hpp>

#include <optional>
#include <span>

// Level-3 BLAS. A transpose is a view: pass a.transposed() or a.adjoint(). When beta is 0 the
// output is not read. In every options struct, `mode` overrides the Context's for one call.
namespace breakeven {

struct GemmOptions {
  std::optional<Mode> mode{};
  /// Whether to share the call among the host and all the devices. Unset: where that is faster.
  std::optional<bool> split{};
};

struct GemvOptions {
  std::optional<Mode> mode{};
};

struct SymmetricOptions {
  Triangle triangle = Triangle::lower;  ///< Of a.
  From from = From::left;
  std::optional<Mode> mode{};
};

struct RankUpdateOptions {
  Triangle triangle = Triangle::lower;  ///< Of c.
  std::optional<Mode> mode{};
};

struct TriangularOptions {
  Triangle triangle = Triangle::lower;  ///< Of a, as the view shows it.
  From from = From::left;
  Diagonal diagonal = Diagonal::stored;
  std::optional<Mode> mode{};
};

struct GramOptions {
  std::optional<Triangle> triangle{};  ///< The one triangle of c to write. Unset: all of c.
  std::optional<Mode> mode{};
};

namespace detail {
using Number = std::complex<double>;
enum class Symmetry : std::uint8_t { symmetric, hermitian };
enum class Action : std::uint8_t { multiply, solve };

BREAKEVEN_API Decision gemm(Context& ctx, Number alpha, Operand a, Operand b, Number beta,
                            Operand c, const GemmOptions& options);
BREAKEVEN_API Decision gemv(Context& ctx, Number alpha, Operand a, Operand x, Number beta,
                            Operand y, const GemvOptions& options);
BREAKEVEN_API Decision symm(Context& ctx, Symmetry symmetry, Number alpha, Operand a, Operand b,
                            Number beta, Operand c, const SymmetricOptions& options);
BREAKEVEN_API Decision rank_update(Context& ctx, Symmetry symmetry, Number alpha, Operand a,
                                   std::optional<Operand> b, Number beta, Operand c,
                                   const RankUpdateOptions& options);
BREAKEVEN_API Decision triangular(Context& ctx, Action action, Number alpha, Operand a, Operand b,
                                  const TriangularOptions& options);
BREAKEVEN_API Decision gram(Context& ctx, Operand x, Operand weights, Operand c,
                            const GramOptions& options);
}  // namespace detail

/// c = alpha a b + beta c.
template <Scalar T>
Decision gemm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
              std::type_identity_t<T> beta, MatrixView<T> c, const GemmOptions& options = {}) {
  return detail::gemm(ctx, alpha, a, b, beta, c, options);
}

/// y = alpha a x + beta y, where x and y have one column.
template <Scalar T>
Decision gemv(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> x,
              std::type_identity_t<T> beta, MatrixView<T> y, const GemvOptions& options = {}) {
  return detail::gemv(ctx, alpha, a, x, beta, y, options);
}

/// c = alpha a b + beta c, or alpha b a + beta c from the right, where a is symmetric.
template <Scalar T>
Decision symm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
              std::type_identity_t<T> beta, MatrixView<T> c, const SymmetricOptions& options = {}) {
  return detail::symm(ctx, detail::Symmetry::symmetric, alpha, a, b, beta, c, options);
}

/// As symm, where a is Hermitian.
template <Scalar T>
Decision hemm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
              std::type_identity_t<T> beta, MatrixView<T> c, const SymmetricOptions& options = {}) {
  return detail::symm(ctx, detail::Symmetry::hermitian, alpha, a, b, beta, c, options);
}

/// c = alpha a aᵀ + beta c, in one triangle.
template <Scalar T>
Decision syrk(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a,
              std::type_identity_t<T> beta, MatrixView<T> c,
              const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::symmetric, alpha, a, {}, beta, c, options);
}

/// c = alpha a aᴴ + beta c, in one triangle.
template <Scalar T>
Decision herk(Context& ctx, Real<T> alpha, InputView<T> a, Real<T> beta, MatrixView<T> c,
              const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::hermitian, alpha, a, {}, beta, c, options);
}

/// c = alpha a bᵀ + alpha b aᵀ + beta c, in one triangle.
template <Scalar T>
Decision syr2k(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
               std::type_identity_t<T> beta, MatrixView<T> c,
               const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::symmetric, alpha, a, b, beta, c, options);
}

/// c = alpha a bᴴ + conj(alpha) b aᴴ + beta c, in one triangle.
template <Scalar T>
Decision her2k(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
               Real<T> beta, MatrixView<T> c, const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::hermitian, alpha, a, b, beta, c, options);
}

/// b = alpha a b, or alpha b a from the right, where a is triangular.
template <Scalar T>
Decision trmm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, MatrixView<T> b,
              const TriangularOptions& options = {}) {
  return detail::triangular(ctx, detail::Action::multiply, alpha, a, b, options);
}

/// b = alpha a⁻¹ b, or alpha b a⁻¹ from the right, where a is triangular. As in BLAS, a zero on
/// the diagonal is not looked for; trtrs does that.
template <Scalar T>
Decision trsm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, MatrixView<T> b,
              const TriangularOptions& options = {}) {
  return detail::triangular(ctx, detail::Action::solve, alpha, a, b, options);
}

/// c = xᴴ diag(weights) x, with one weight of any sign for each row of x. x is not copied.
template <Scalar T>
Decision gram(Context& ctx, InputView<T> x, std::span<const Real<T>> weights, MatrixView<T> c,
              const GramOptions& options = {}) {
  const auto column = col_major(weights.data(), static_cast<Index>(weights.size()), 1);
  return detail::gram(ctx, x, column, c, options);
}

}  // namespace breakeven

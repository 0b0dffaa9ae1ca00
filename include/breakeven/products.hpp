#pragma once

#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/detail/operand.hpp>
#include <breakeven/flags.hpp>

#include <optional>
#include <span>

// The BLAS's matrix products and triangular solves. A transpose is a view, so pass a.transposed()
// or a.adjoint(); operands may have any mix of orders. When beta is 0 the output is not read.
// context.hpp states what all operations have in common.
namespace breakeven {

/// The options of gemm.
struct GemmOptions {
  std::optional<Mode> mode{};
  /// Whether to share the call among the host and the devices. If it is unset, the call is shared
  /// where that is predicted to be faster. A call in cpu mode, or with an operand that is resident
  /// or in device memory, is never shared.
  std::optional<bool> split{};
};

/// The options of gemv.
struct GemvOptions {
  std::optional<Mode> mode{};
};

/// The options of symv and hemv.
struct SymvOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle of a that is read.
  std::optional<Mode> mode{};
};

/// The options of trmv and trsv.
struct TrmvOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle of a, as the view shows it.
  Diagonal diagonal = Diagonal::stored;
  std::optional<Mode> mode{};
};

/// The options of symm and hemm.
struct SymmetricOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle of a that is read.
  From from = From::left;
  std::optional<Mode> mode{};
};

/// The options of syrk, herk, syr2k and her2k.
struct RankUpdateOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle of c that is updated.
  std::optional<Mode> mode{};
};

/// The options of trmm and trsm.
struct TriangularOptions {
  Triangle triangle = Triangle::lower;  ///< The triangle of a, as the view shows it.
  From from = From::left;
  Diagonal diagonal = Diagonal::stored;
  std::optional<Mode> mode{};
};

/// The options of gram.
struct GramOptions {
  /// If set, only this triangle of c is written. Otherwise all of c is.
  std::optional<Triangle> triangle{};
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
BREAKEVEN_API Decision symv(Context& ctx, Symmetry symmetry, Number alpha, Operand a, Operand x,
                            Number beta, Operand y, const SymvOptions& options);
BREAKEVEN_API Decision trmv(Context& ctx, Action action, Operand a, Operand x,
                            const TrmvOptions& options);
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

/// Computes c = alpha a b + beta c, where a is m x k, b is k x n and c is m x n.
template <Scalar T>
Decision gemm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
              std::type_identity_t<T> beta, MatrixView<T> c, const GemmOptions& options = {}) {
  return detail::gemm(ctx, alpha, a, b, beta, c, options);
}

/// Computes y = alpha a x + beta y, where a is m x n, x is n x 1 and y is m x 1.
template <Scalar T>
Decision gemv(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> x,
              std::type_identity_t<T> beta, MatrixView<T> y, const GemvOptions& options = {}) {
  return detail::gemv(ctx, alpha, a, x, beta, y, options);
}

/// As gemv, but a is symmetric, and only one triangle of it is read.
template <Scalar T>
Decision symv(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> x,
              std::type_identity_t<T> beta, MatrixView<T> y, const SymvOptions& options = {}) {
  return detail::symv(ctx, detail::Symmetry::symmetric, alpha, a, x, beta, y, options);
}

/// As symv, but a is Hermitian. For a real type the two are the same.
template <Scalar T>
Decision hemv(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> x,
              std::type_identity_t<T> beta, MatrixView<T> y, const SymvOptions& options = {}) {
  return detail::symv(ctx, detail::Symmetry::hermitian, alpha, a, x, beta, y, options);
}

/// Replaces the column x with a x, where a is square and triangular.
template <Scalar T>
Decision trmv(Context& ctx, InputView<T> a, MatrixView<T> x, const TrmvOptions& options = {}) {
  return detail::trmv(ctx, detail::Action::multiply, a, x, options);
}

/// Replaces the column x with a⁻¹ x, where a is square and triangular. As in BLAS, it does not
/// check for a zero on the diagonal.
template <Scalar T>
Decision trsv(Context& ctx, InputView<T> a, MatrixView<T> x, const TrmvOptions& options = {}) {
  return detail::trmv(ctx, detail::Action::solve, a, x, options);
}

/// Computes c = alpha a b + beta c, or with From::right c = alpha b a + beta c. a is symmetric, and
/// only one triangle of it is read. b has the shape of c.
template <Scalar T>
Decision symm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
              std::type_identity_t<T> beta, MatrixView<T> c, const SymmetricOptions& options = {}) {
  return detail::symm(ctx, detail::Symmetry::symmetric, alpha, a, b, beta, c, options);
}

/// As symm, but a is Hermitian. For a real type the two are the same.
template <Scalar T>
Decision hemm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
              std::type_identity_t<T> beta, MatrixView<T> c, const SymmetricOptions& options = {}) {
  return detail::symm(ctx, detail::Symmetry::hermitian, alpha, a, b, beta, c, options);
}

// The four rank updates read and write one triangle of the n x n c, and leave the other alone. a is
// n x k, and so is b where there is one.

/// Computes c = alpha a aᵀ + beta c.
template <Scalar T>
Decision syrk(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a,
              std::type_identity_t<T> beta, MatrixView<T> c,
              const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::symmetric, alpha, a, {}, beta, c, options);
}

/// Computes c = alpha a aᴴ + beta c, where alpha and beta are real.
template <Scalar T>
Decision herk(Context& ctx, Real<T> alpha, InputView<T> a, Real<T> beta, MatrixView<T> c,
              const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::hermitian, alpha, a, {}, beta, c, options);
}

/// Computes c = alpha a bᵀ + alpha b aᵀ + beta c.
template <Scalar T>
Decision syr2k(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
               std::type_identity_t<T> beta, MatrixView<T> c,
               const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::symmetric, alpha, a, b, beta, c, options);
}

/// Computes c = alpha a bᴴ + conj(alpha) b aᴴ + beta c, where beta is real.
template <Scalar T>
Decision her2k(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, InputView<T> b,
               Real<T> beta, MatrixView<T> c, const RankUpdateOptions& options = {}) {
  return detail::rank_update(ctx, detail::Symmetry::hermitian, alpha, a, b, beta, c, options);
}

/// Replaces b with alpha a b, or with alpha b a for From::right. a is square and triangular.
template <Scalar T>
Decision trmm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, MatrixView<T> b,
              const TriangularOptions& options = {}) {
  return detail::triangular(ctx, detail::Action::multiply, alpha, a, b, options);
}

/// Replaces b with alpha a⁻¹ b, or with alpha b a⁻¹ for From::right. a is square and triangular. As
/// in BLAS, it does not check for a zero on the diagonal; trtrs does.
template <Scalar T>
Decision trsm(Context& ctx, std::type_identity_t<T> alpha, InputView<T> a, MatrixView<T> b,
              const TriangularOptions& options = {}) {
  return detail::triangular(ctx, detail::Action::solve, alpha, a, b, options);
}

/// Computes c = xᴴ diag(weights) x, where x is m x n, c is n x n, and there are m real weights of
/// any sign. c is not read, and no weighted copy of the whole of x is made.
template <Scalar T>
Decision gram(Context& ctx, InputView<T> x, std::span<const Real<T>> weights, MatrixView<T> c,
              const GramOptions& options = {}) {
  const auto column = col_major(weights.data(), static_cast<Index>(weights.size()), 1);
  return detail::gram(ctx, x, column, c, options);
}

}  // namespace breakeven

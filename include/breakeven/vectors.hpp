#pragma once

#include <breakeven/products.hpp>

#include <span>

// The steps between the products of an iteration. Each runs where its operands are, so a loop on
// resident matrices need not bring them to the host. An operand may have any shape. One with gaps
// between its columns, or with another order than its partner's, takes a call for each column, and
// the Decision is then that of the last. context.hpp states what all operations have in common.
namespace breakeven {

/// The options of scale, axpy, dot and the norms.
struct VectorOptions {
  std::optional<Mode> mode{};
};

namespace detail {
BREAKEVEN_API Decision scale(Context& ctx, Number alpha, Operand x, const VectorOptions& options);
BREAKEVEN_API Decision axpy(Context& ctx, Number alpha, Operand x, Operand y,
                            const VectorOptions& options);
BREAKEVEN_API Number dot(Context& ctx, Operand x, Operand y, const VectorOptions& options);
/// `norms` is a column of the real type.
BREAKEVEN_API Decision column_norms(Context& ctx, std::string_view operation, Operand a,
                                    Operand norms, const VectorOptions& options);
}  // namespace detail

/// Replaces x with alpha x.
template <Scalar T>
Decision scale(Context& ctx, std::type_identity_t<T> alpha, MatrixView<T> x,
               const VectorOptions& options = {}) {
  return detail::scale(ctx, alpha, x, options);
}

/// Replaces y with alpha x + y. The two have one shape.
template <Scalar T>
Decision axpy(Context& ctx, std::type_identity_t<T> alpha, InputView<T> x, MatrixView<T> y,
              const VectorOptions& options = {}) {
  return detail::axpy(ctx, alpha, x, y, options);
}

/// Returns the sum of conj(x) y over all elements. The two have one shape.
template <class T>
[[nodiscard]] auto dot(Context& ctx, MatrixView<T> x, InputView<std::remove_const_t<T>> y,
                       const VectorOptions& options = {}) {
  const detail::Number sum = detail::dot(ctx, x, y, options);
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<std::remove_const_t<T>>(sum.real());
  } else {
    return static_cast<std::remove_const_t<T>>(sum);
  }
}

/// Writes the Euclidean norm of each column of a. No square on the way overflows or underflows.
template <class T>
Decision column_norms(Context& ctx, MatrixView<T> a, std::span<Real<T>> norms,
                      const VectorOptions& options = {}) {
  return detail::column_norms(ctx, "column_norms", a, col_major(norms.data(), std::ssize(norms), 1),
                              options);
}

/// As column_norms, for each row.
template <class T>
Decision row_norms(Context& ctx, MatrixView<T> a, std::span<Real<T>> norms,
                   const VectorOptions& options = {}) {
  return detail::column_norms(ctx, "row_norms", a.transposed(),
                              col_major(norms.data(), std::ssize(norms), 1), options);
}

}  // namespace breakeven

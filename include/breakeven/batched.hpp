#pragma once

#include <breakeven/decompositions.hpp>
#include <breakeven/factorizations.hpp>
#include <breakeven/products.hpp>

// Each function here solves many small problems of one shape, and routes them as one call. All of a
// call's batches must have the same count, and its inputs are not changed. Items over 2 MiB are
// routed one by one, and the Decision then has their total time and no predictions. context.hpp
// states what all operations have in common.
namespace breakeven {

/// A view of `count` matrices with the shape and layout of `first`, each starting `stride` elements
/// after the one before. An input's stride may be 0, which repeats one matrix. An output's stride
/// must be long enough that each item ends before the next begins.
template <class T>
struct BatchView {
  BatchView(MatrixView<T> first_item, Index item_count, Index item_stride)
      : first(first_item), count(item_count), stride(item_stride) {}

  /// Makes a packed batch, in which each item starts right after the last column (row, if
  /// row-major) of the one before, its padding included.
  BatchView(MatrixView<T> first_item, Index item_count)
      : BatchView(first_item, item_count,
                  first_item.ld() * (first_item.order() == Order::col_major ? first_item.cols()
                                                                            : first_item.rows())) {}

  template <class U>
  requires std::same_as<const U, T> BatchView(const BatchView<U>& other)
      : BatchView(other.first, other.count, other.stride) {}

  MatrixView<T> first;
  Index count;
  Index stride;
};

/// A read-only batch parameter. Like InputView, it leaves `T` to be deduced from the output.
template <class T>
using InputBatch = std::type_identity_t<BatchView<const T>>;

/// The options of gemm_batched, solve_batched and invert_batched.
struct BatchOptions {
  std::optional<Mode> mode{};
};

namespace detail {
struct Batch {
  template <class T>
  Batch(const BatchView<T>& view) : first(view.first), count(view.count), stride(view.stride) {}

  Operand first;
  Index count;
  Index stride;
};

BREAKEVEN_API Decision gemm_batched(Context& ctx, Number alpha, Batch a, Batch b, Number beta,
                                    Batch c, const BatchOptions& options);
BREAKEVEN_API Decision solve_batched(Context& ctx, Batch a, Batch b, Batch x,
                                     const BatchOptions& options);
BREAKEVEN_API Decision invert_batched(Context& ctx, Batch a, Batch inverse,
                                      const BatchOptions& options);
BREAKEVEN_API Decision cholesky_batched(Context& ctx, Batch a, Batch factor,
                                        const CholeskyOptions& options);
BREAKEVEN_API Decision eigh_batched(Context& ctx, Batch a, Operand values,
                                    std::optional<Batch> vectors, const HermitianOptions& options);
}  // namespace detail

/// Computes c = alpha a b + beta c for each item, as gemm does.
template <Scalar T>
Decision gemm_batched(Context& ctx, std::type_identity_t<T> alpha, InputBatch<T> a, InputBatch<T> b,
                      std::type_identity_t<T> beta, BatchView<T> c,
                      const BatchOptions& options = {}) {
  return detail::gemm_batched(ctx, alpha, a, b, beta, c, options);
}

/// Solves a x = b for each item by LU, where a is square and x has the shape of b. Throws
/// SingularInBatch for the first item that is singular, and all of x is then unspecified.
template <Scalar T>
Decision solve_batched(Context& ctx, InputBatch<T> a, InputBatch<T> b, BatchView<T> x,
                       const BatchOptions& options = {}) {
  return detail::solve_batched(ctx, a, b, x, options);
}

/// Writes the inverse of each square item of a to `inverse`. Throws SingularInBatch for the first
/// item that is singular, and all of `inverse` is then unspecified.
template <Scalar T>
Decision invert_batched(Context& ctx, InputBatch<T> a, BatchView<T> inverse,
                        const BatchOptions& options = {}) {
  return detail::invert_batched(ctx, a, inverse, options);
}

/// Writes each item's Cholesky factor to the triangle of `factor` that `options` names, and zeros
/// to the other. Only that triangle of a is used. Throws NotPositiveDefiniteInBatch for the first
/// item that has no factor, and all of `factor` is then unspecified.
template <Scalar T>
Decision cholesky_batched(Context& ctx, InputBatch<T> a, BatchView<T> factor,
                          const CholeskyOptions& options = {}) {
  return detail::cholesky_batched(ctx, a, factor, options);
}

/// Computes each item's eigenvalues and eigenvectors, as eigh does. For items of order n, `values`
/// must have n * count elements, and gets one item's values after another's. Throws InvalidArgument
/// if `options.subset` is set, and NonFiniteInput or NoConvergence with the first bad item in the
/// message.
template <Scalar T>
Decision eigh_batched(Context& ctx, InputBatch<T> a, std::span<Real<T>> values,
                      BatchView<T> vectors, const HermitianOptions& options = {}) {
  return detail::eigh_batched(ctx, a, detail::column_of(values), vectors, options);
}

/// As eigh_batched, but computes only the eigenvalues.
template <class T>
Decision eigenvalues_batched(Context& ctx, BatchView<T> a,
                             std::span<Real<std::remove_const_t<T>>> values,
                             const HermitianOptions& options = {}) {
  return detail::eigh_batched(ctx, a, detail::column_of(values), std::nullopt, options);
}

}  // namespace breakeven

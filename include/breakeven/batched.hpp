#pragma once

#include <breakeven/decompositions.hpp>
#include <breakeven/factorizations.hpp>
#include <breakeven/products.hpp>

// Many small problems of one shape, routed as one call.
namespace breakeven {

/// `count` matrices like `first`, each `stride` elements after the last. An input's stride may be
/// 0.
template <class T>
struct BatchView {
  BatchView(MatrixView<T> first_item, Index item_count, Index item_stride)
      : first(first_item), count(item_count), stride(item_stride) {}

  /// With no gaps between them.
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

template <class T>
using InputBatch = std::type_identity_t<BatchView<const T>>;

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

/// c = alpha a b + beta c, for each item.
template <Scalar T>
Decision gemm_batched(Context& ctx, std::type_identity_t<T> alpha, InputBatch<T> a, InputBatch<T> b,
                      std::type_identity_t<T> beta, BatchView<T> c,
                      const BatchOptions& options = {}) {
  return detail::gemm_batched(ctx, alpha, a, b, beta, c, options);
}

/// Solves a x = b for each item by LU; a and b stay unchanged. SingularInBatch names the first item
/// that is singular, and x then holds nothing in particular.
template <Scalar T>
Decision solve_batched(Context& ctx, InputBatch<T> a, InputBatch<T> b, BatchView<T> x,
                       const BatchOptions& options = {}) {
  return detail::solve_batched(ctx, a, b, x, options);
}

/// The inverse of each item, likewise.
template <Scalar T>
Decision invert_batched(Context& ctx, InputBatch<T> a, BatchView<T> inverse,
                        const BatchOptions& options = {}) {
  return detail::invert_batched(ctx, a, inverse, options);
}

/// Each item's Cholesky factor, in the triangle of a that is used, with zeros in the other.
/// NotPositiveDefiniteInBatch names the first item that has none.
template <Scalar T>
Decision cholesky_batched(Context& ctx, InputBatch<T> a, BatchView<T> factor,
                          const CholeskyOptions& options = {}) {
  return detail::cholesky_batched(ctx, a, factor, options);
}

/// As eigh(), for each item. One item's values follow another's.
template <Scalar T>
Decision eigh_batched(Context& ctx, InputBatch<T> a, std::span<Real<T>> values,
                      BatchView<T> vectors, const HermitianOptions& options = {}) {
  return detail::eigh_batched(ctx, a, detail::column_of(values), vectors, options);
}

/// Those eigenvalues alone.
template <class T>
Decision eigenvalues_batched(Context& ctx, BatchView<T> a,
                             std::span<Real<std::remove_const_t<T>>> values,
                             const HermitianOptions& options = {}) {
  return detail::eigh_batched(ctx, a, detail::column_of(values), std::nullopt, options);
}

}  // namespace breakeven

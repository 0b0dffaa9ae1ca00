#include "tests/offload/checks.hpp"

namespace breakeven::testing {
namespace {

constexpr Index item_count = 19;

/// Items side by side in one matrix, along whichever way is not contiguous.
template <Scalar T>
class TestBatch {
 public:
  TestBatch(Index rows, Index cols, std::uint64_t seed, Layout layout, bool padded)
      : TestBatch(layout, padded, [=](Index item) {
          return random_matrix<T>(rows, cols, seed * item_count + item);
        }) {}

  TestBatch(Layout layout, bool padded, const std::function<Dense(Index)>& item)
      : rows_(item(0).rows()),
        cols_(item(0).cols()),
        by_rows_(layout.order == Order::row_major),
        before_(joined(item)),
        matrix_(before_, {layout.order, layout.conjugated, layout.home, layout.context,
                          padded ? layout.padding : 0}) {}

  [[nodiscard]] BatchView<T> view() {
    return {matrix_.view().block(0, 0, rows_, cols_), item_count};
  }
  [[nodiscard]] const TestMatrix<T>& matrix() const { return matrix_; }
  [[nodiscard]] Dense before(Index item) const { return item_in(before_, item); }

  [[nodiscard]] Dense item_in(const Dense& all, Index item) const {
    return Dense::generate(rows_, cols_, [&](Index i, Index j) {
      return by_rows_ ? all(item * rows_ + i, j) : all(i, item * cols_ + j);
    });
  }

 private:
  [[nodiscard]] Dense joined(const std::function<Dense(Index)>& item) const {
    Dense all(by_rows_ ? rows_ * item_count : rows_, by_rows_ ? cols_ : cols_ * item_count);
    for (Index index = 0; index < item_count; ++index) {
      const Dense one = item(index);
      for (Index j = 0; j < cols_; ++j) {
        for (Index i = 0; i < rows_; ++i) {
          (by_rows_ ? all(index * rows_ + i, j) : all(i, index * cols_ + j)) = one(i, j);
        }
      }
    }
    return all;
  }

  Index rows_;
  Index cols_;
  bool by_rows_;
  Dense before_;
  TestMatrix<T> matrix_;
};

/// Positive definite in the case's triangle, and with other numbers in the rest.
template <Scalar T>
TestBatch<T> definite_batch(const Case& given) {
  return {given.a, given.padded, [&](Index item) {
            const Dense a = positive_definite_matrix<T>(given.n, item);
            return Dense::generate(given.n, given.n, [&](Index i, Index j) {
              return is_inside(given.triangle, i, j) ? a(i, j) : 77;
            });
          }};
}

}  // namespace

Decision check_gemm_batched(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(given.alpha);
    const T beta = narrow<T>(given.beta);
    TestBatch<T> a(given.m, given.k, 1, given.a, given.padded);
    TestBatch<T> b(given.k, given.n, 2, given.b, given.padded);
    TestBatch<T> c(given.m, given.n, 3, given.c, given.padded);
    Decision decision = gemm_batched(ctx, alpha, a.view(), b.view(), beta, c.view(), {given.mode});
    const Dense results = c.matrix().values();
    for (Index i = 0; i < item_count; ++i) {
      EXPECT_TRUE(is_close<T>(c.item_in(results, i),
                              alpha * (a.before(i) * b.before(i)) + beta * c.before(i), 10))
          << "item " << i;
    }
    EXPECT_TRUE(a.matrix().unchanged() && b.matrix().unchanged() && c.matrix().canaries_intact());
    return decision;
  });
}

Decision check_solve_batched(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    TestBatch<T> a(given.n, given.n, 1, given.a, given.padded);
    TestBatch<T> b(given.n, given.k, 2, given.b, given.padded);
    TestBatch<T> x(given.n, given.k, 3, given.c, given.padded);
    Decision decision = solve_batched(ctx, a.view(), b.view(), x.view(), {given.mode});
    const Dense results = x.matrix().values();
    for (Index i = 0; i < item_count; ++i) {
      EXPECT_TRUE(solves<T>(a.before(i), x.item_in(results, i), b.before(i))) << "item " << i;
    }
    EXPECT_TRUE(a.matrix().unchanged() && b.matrix().unchanged() && x.matrix().canaries_intact());
    return decision;
  });
}

Decision check_invert_batched(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    TestBatch<T> a(given.n, given.n, 1, given.a, given.padded);
    TestBatch<T> x(given.n, given.n, 3, given.c, given.padded);
    Decision decision = invert_batched(ctx, a.view(), x.view(), {given.mode});
    const Dense results = x.matrix().values();
    for (Index i = 0; i < item_count; ++i) {
      EXPECT_TRUE(solves<T>(a.before(i), x.item_in(results, i), identity(given.n))) << "item " << i;
    }
    EXPECT_TRUE(a.matrix().unchanged() && x.matrix().canaries_intact());
    return decision;
  });
}

Decision check_cholesky_batched(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    TestBatch<T> a = definite_batch<T>(given);
    TestBatch<T> factors(given.n, given.n, 3, given.c, given.padded);
    Decision decision =
        cholesky_batched(ctx, a.view(), factors.view(), {given.triangle, given.mode});
    const Dense results = factors.matrix().values();
    for (Index i = 0; i < item_count; ++i) {
      const Dense factor = factors.item_in(results, i);
      const Dense whole = positive_definite_matrix<T>(given.n, i);
      EXPECT_TRUE(is_close<T>(cholesky_product(factor, given.triangle), whole, norm(whole)) &&
                  is_close<T>(factor, triangular(factor, given.triangle), 0))
          << "item " << i;
    }
    EXPECT_TRUE(a.matrix().unchanged() && factors.matrix().canaries_intact());
    return decision;
  });
}

Decision check_eigh_batched(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Index n = given.n;
    TestBatch<T> a = definite_batch<T>(given);
    TestBatch<T> vectors(n, n, 3, given.c, given.padded);
    std::vector<Real<T>> values(n * item_count);
    std::vector<Real<T>> alone(n * item_count);
    const HermitianOptions options{given.triangle, given.mode};
    Decision decision = eigh_batched(ctx, a.view(), values, vectors.view(), options);
    const Decision second = eigenvalues_batched(ctx, a.view(), alone, options);
    const Dense results = vectors.matrix().values();
    for (Index i = 0; i < item_count; ++i) {
      const Dense v = vectors.item_in(results, i);
      const Dense whole = positive_definite_matrix<T>(n, i);
      for (const std::span found :
           {std::span(values).subspan(i * n, n), std::span(alone).subspan(i * n, n)}) {
        const Dense diagonal = Dense::generate(
            n, n, [&](Index row, Index col) { return row == col ? found[row] : 0; });
        EXPECT_TRUE(is_close<T>(v * diagonal * adjoint(v), whole, norm(whole))) << "item " << i;
        EXPECT_TRUE(std::ranges::is_sorted(found));
      }
    }
    EXPECT_TRUE(a.matrix().unchanged() && vectors.matrix().canaries_intact());
    return second.redone() ? second : decision;
  });
}

}  // namespace breakeven::testing

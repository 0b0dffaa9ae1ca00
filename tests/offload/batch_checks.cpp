#include "tests/offload/checks.hpp"

namespace breakeven::testing {
namespace {

constexpr Index item_count = 19;

/// Items side by side in one matrix, along whichever way is not contiguous.
template <Scalar T>
class TestBatch {
 public:
  TestBatch(Index rows, Index cols, std::uint64_t seed, Layout layout, bool padded)
      : rows_(rows),
        cols_(cols),
        by_rows_(layout.order == Order::row_major),
        before_(random_matrix<T>(by_rows_ ? rows * item_count : rows,
                                 by_rows_ ? cols : cols * item_count, seed)),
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
  Index rows_;
  Index cols_;
  bool by_rows_;
  Dense before_;
  TestMatrix<T> matrix_;
};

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

}  // namespace breakeven::testing

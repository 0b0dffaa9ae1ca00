#include "tests/offload/route_test.hpp"

namespace breakeven::testing {
namespace {

class Vectors : public RouteTest {
 protected:
  static std::vector<Layout> layouts() {
    return {by_columns, by_rows, {.home = Home::device_only, .context = &context()}};
  }
};
INSTANTIATE_TEST_SUITE_P(, Vectors, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

TEST_P(Vectors, ScalingSumsAndDotProductsTakeEveryLayout) {
  using T = std::complex<double>;
  const T alpha(0.5, -2);
  const Dense x0 = random_matrix<T>(7, 3, 1);
  const Dense y0 = random_matrix<T>(7, 3, 2);
  const Dense products = adjoint(x0) * y0;
  for (const Layout& of_x : layouts()) {
    for (const Layout& of_y : layouts()) {
      const TestMatrix<T> x(x0, of_x);
      TestMatrix<T> y(y0, of_y);
      EXPECT_LT(std::abs(dot(context(), x.view(), y.view(), {mode()}) - products(0, 0) -
                         products(1, 1) - products(2, 2)),
                1e-13);
      EXPECT_TRUE(ran_on(mode(), scale(context(), alpha, y.view(), {mode()})));
      EXPECT_TRUE(ran_on(mode(), axpy(context(), -alpha, x.view(), y.view(), {mode()})));
      EXPECT_TRUE(y.holds(alpha * y0 + -alpha * x0, 4 * (norm(x0) + norm(y0))));
      EXPECT_TRUE(x.unchanged());
    }
  }
}

TEST_P(Vectors, ARowOfAMatrixTakesOneCall) {
  std::array<double, 6> a{1, 2, 3, 4, 5, 6};
  const auto top = col_major(a.data(), 1, 3, 2);
  const auto bottom = col_major(a.data() + 1, 1, 3, 2);
  const Statistics before = context().statistics();
  EXPECT_EQ(dot(context(), top, bottom, {mode()}), 44);
  axpy(context(), 2, top.transposed(), bottom.transposed(), {mode()});
  scale(context(), -1, top, {mode()});
  EXPECT_EQ(a, (std::array<double, 6>{-1, 4, -3, 10, -5, 16}));
  const Statistics after = context().statistics();
  EXPECT_EQ(after.cpu_calls + after.gpu_calls - before.cpu_calls - before.gpu_calls, 3);
}

TEST_P(Vectors, ALoopOnResidentsMovesOnlyScalars) {
  std::vector<float> ones(900, 1);
  const auto x = Resident<float>::copy_of(col_major(ones.data(), 30, 30));
  const auto y = Resident<float>::copy_of(x);
  std::vector<float> norms(30);
  Statistics before;
  for (int step = 0; step < 3; ++step) {
    before = step == 1 ? context().statistics() : before;
    axpy(context(), 1, x, y, {mode()});
    scale(context(), 0.5F, y, {mode()});
    EXPECT_EQ(dot(context(), x, y, {mode()}), 900);
    column_norms(context(), y, norms, {mode()});
  }
  const Statistics after = context().statistics();
  EXPECT_EQ(after.cpu_calls + after.gpu_calls - before.cpu_calls - before.gpu_calls, 8);
  EXPECT_LT(after.uploaded_bytes + after.downloaded_bytes - before.uploaded_bytes -
                before.downloaded_bytes,
            900);
}

TEST_P(Vectors, NormsAreRightForEveryTypeAndShape) {
  for (const Case& given : each_type().each(&Case::m, {1, 70, 4500}).each_order(&Case::a)) {
    with_type(given.type, [&]<class T>(T /*type*/) {
      const Dense values = random_matrix<T>(given.m, 37, 1);
      const TestMatrix<T> a(values, given.a);
      std::vector<Real<T>> of_columns(37);
      std::vector<Real<T>> of_rows(given.m);
      EXPECT_TRUE(ran_on(mode(), column_norms(context(), a.view(), of_columns, {mode()})));
      EXPECT_TRUE(ran_on(mode(), row_norms(context(), a.view(), of_rows, {mode()})));
      std::vector<double> squares(given.m + 37);
      for (Index j = 0; j < 37; ++j) {
        for (Index i = 0; i < given.m; ++i) {
          squares[j] += std::norm(values(i, j));
          squares[37 + i] += std::norm(values(i, j));
        }
      }
      for (Index i = 0; i < std::ssize(squares); ++i) {
        ASSERT_NEAR((i < 37 ? of_columns[i] : of_rows[i - 37]) / std::sqrt(squares[i]), 1,
                    100 * std::numeric_limits<Real<T>>::epsilon())
            << given;
      }
    });
  }
}

TEST_P(Vectors, NoSquareOverflowsOrUnderflows) {
  const std::array a{3e300, 4e300, 3e-300,   4e-300, 1e300,    1.0,
                     0.0,   0.0,   HUGE_VAL, 1.0,    HUGE_VAL, std::nan("")};
  std::array<double, 6> norms{};
  EXPECT_TRUE(ran_on(mode(), column_norms(context(), col_major(a.data(), 2, 6), norms, {mode()})));
  EXPECT_DOUBLE_EQ(norms[0], 5e300);
  EXPECT_DOUBLE_EQ(norms[1], 5e-300);
  EXPECT_DOUBLE_EQ(norms[2], 1e300);
  EXPECT_EQ(norms[3], 0);
  EXPECT_EQ(norms[4], HUGE_VAL);
  EXPECT_TRUE(std::isnan(norms[5]));
}

TEST_P(Vectors, EmptyOperandsAreFineAndWrongShapesAreRefused) {
  std::array<double, 6> a{1, 2, 3, 4, 5, 6};
  std::array<double, 2> norms{7, 7};
  const auto none = col_major(a.data(), 0, 2);
  EXPECT_EQ(dot(context(), none, none), 0);
  column_norms(context(), none, norms, {mode()});
  EXPECT_EQ(norms, (std::array<double, 2>{}));
  const auto whole = col_major(a.data(), 2, 3);
  EXPECT_THROW(column_norms(context(), whole, norms), InvalidArgument);
  EXPECT_THROW(axpy(context(), 1, whole, whole), InvalidArgument);
  EXPECT_THROW(static_cast<void>(dot(context(), whole, whole.transposed())), InvalidArgument);
  EXPECT_THROW(trsv(context(), whole, col_major(norms.data(), 2, 1)), InvalidArgument);
  EXPECT_EQ(a, (std::array<double, 6>{1, 2, 3, 4, 5, 6}));
}

}  // namespace
}  // namespace breakeven::testing

#include "tests/offload/route_test.hpp"

#include <breakeven/transfer.hpp>

namespace breakeven::testing {
namespace {

using Reusable = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Reusable, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

using Complex = std::complex<double>;
constexpr Index order = 23;

double one_norm(const Dense& a) {
  double largest = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) {
      sum += std::abs(a(i, j));
    }
    largest = std::max(largest, sum);
  }
  return largest;
}

template <class Factors>
void expect_inverse_and_condition(const Factors& factors, const Dense& a, Mode mode) {
  const TestMatrix<Complex> unit(identity(order));
  TestMatrix<Complex> inverse(Dense(order, order), by_rows);
  EXPECT_TRUE(ran_on(mode, factors.decision()));
  EXPECT_TRUE(ran_on(mode, factors.solve(unit.view(), inverse.view(), {.mode = mode})));
  EXPECT_TRUE(solves<Complex>(a, inverse.values(), identity(order)));
  const double exact = one_norm(a) * one_norm(inverse.values());
  EXPECT_LE(factors.condition(), exact * (1 + 1e-9));
  EXPECT_GE(factors.condition(), exact / 2);
  TestMatrix<Complex> wrong(Dense(order + 1, 1));
  EXPECT_THROW(factors.solve_in_place(wrong.view()), InvalidArgument);
}

TEST_P(Reusable, LuSolvesAndEstimatesItsCondition) {
  const Dense a = random_matrix<Complex>(order, order, 1);
  const TestMatrix<Complex> stored(a, by_rows);
  expect_inverse_and_condition(Lu(context(), stored.view(), {mode()}), a, mode());
  EXPECT_TRUE(stored.unchanged());
}

TEST_P(Reusable, CholeskyDoesTooFromEitherTriangle) {
  const Dense a = positive_definite_matrix<Complex>(order, 1);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    const TestMatrix<Complex> stored(a, by_columns, triangle);
    expect_inverse_and_condition(Cholesky(context(), stored.view(), {triangle, mode()}), a, mode());
  }
}

TEST_P(Reusable, TheLogDeterminantHasASignAndDoesNotOverflow) {
  const std::vector<float> swapped{0, 1e30F, 2e30F, 0};
  const auto [sign, log_abs] =
      Lu(context(), col_major(swapped.data(), 2, 2), {mode()}).log_determinant();
  EXPECT_EQ(sign, -1);
  EXPECT_NEAR(log_abs, std::log(2e60), 1e-4);
  const std::vector<double> definite{4, 1, 1, 3};
  const Cholesky factor(context(), col_major(definite.data(), 2, 2), {.mode = mode()});
  EXPECT_NEAR(factor.log_determinant().log_abs, std::log(11), 1e-14);
}

TEST_P(Reusable, BadMatricesAreRefused) {
  const TestMatrix<double> ones(Dense(3, 3, 1));
  EXPECT_THROW(Lu(context(), ones.view(), {mode()}), SingularMatrix);
  EXPECT_THROW(Cholesky(context(), ones.view(), {.mode = mode()}), NotPositiveDefinite);
  EXPECT_THROW(Lu(context(), ones.view().block(0, 0, 3, 2)), InvalidArgument);
}

TEST_P(Reusable, TheFactorsCrossTheLinkOnceForAllSolves) {
  const Lu lu(context(), TestMatrix<double>(random_matrix<double>(order, order, 1)).view(),
              {mode()});
  TestMatrix<double> b(Dense(order, 1, 1));
  lu.solve_in_place(b.view(), {.mode = mode()});
  const std::size_t before = transfer_statistics(context()).uploads.staged_bytes;
  EXPECT_TRUE(ran_on(mode(), lu.solve_in_place(b.view(), {.mode = mode()})));
  EXPECT_LE(transfer_statistics(context()).uploads.staged_bytes - before,
            3 * order * sizeof(double));
}

}  // namespace
}  // namespace breakeven::testing

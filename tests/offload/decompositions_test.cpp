#include "tests/offload/decomposition_checks.hpp"
#include "tests/offload/route_test.hpp"

namespace breakeven::testing {
namespace {

using Decompositions = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Decompositions, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

Cases each_shape() { return each_type().each(&Case::m, {1, 11, 23}).each(&Case::n, {1, 11, 23}); }

Cases each_layout() {
  return Cases({.m = 11, .n = 7, .k = 3})
      .each(&Case::type, {Type::s, Type::z})
      .each_view(&Case::a)
      .each_order(&Case::b)
      .each_order(&Case::c);
}

TEST_P(Decompositions, QrIsThinFullOrRAlone) {
  expect_right(check_qr, each_shape().each(&Case::full, {false, true}));
  expect_right(check_r, each_shape());
}

TEST_P(Decompositions, LeastSquaresFitsTallWideAndSquareSystems) {
  expect_right(check_least_squares, each_shape().each(&Case::k, {1, 13}));
  expect_right(check_minimum_norm, each_shape().each(&Case::k, {1, 13}));
}

TEST_P(Decompositions, EigenvaluesComeFromOneTriangle) {
  for (const Check check : {check_eigh, check_eigenvalues}) {
    expect_right(check, each_type().each(&Case::n, {1, 2, 37}).each_triangle());
  }
}

TEST_P(Decompositions, SvdIsThinFullOrValuesAlone) {
  expect_right(check_svd, each_shape().each(&Case::full, {false, true}));
  expect_right(check_singular_values, each_shape());
}

TEST_P(Decompositions, EveryViewIsTaken) {
  for (const Check check : {check_qr, check_r, check_least_squares, check_minimum_norm, check_eigh,
                            check_eigenvalues, check_svd, check_singular_values}) {
    expect_right(check, each_layout());
  }
}

TEST_P(Decompositions, EmptyMatricesAreAccepted) {
  for (const Case& empty : {Case{.m = 0, .n = 3}, Case{.m = 3, .n = 0}, Case{.m = 0, .n = 0}}) {
    for (const Check check : {check_qr, check_r, check_least_squares, check_minimum_norm, check_svd,
                              check_singular_values}) {
      expect_trivial(check, each_type(empty).each(&Case::full, {false, true}));
    }
  }
  expect_trivial(check_eigh, each_type({.n = 0}));
  expect_trivial(check_eigenvalues, each_type({.n = 0}));
  expect_right(check_minimum_norm, each_type({.k = 0}));
}

TEST_P(Decompositions, RankDeficientMatricesAreDecomposed) {
  for (Case given : each_type().each(&Case::m, {17, 60}).each(&Case::n, {17, 60})) {
    given.mode = mode();
    SCOPED_TRACE(given);
    const Dense a = matrix_of_rank(5, given);
    EXPECT_TRUE(ran_on(mode(), check_svd_of(a, context(), given)));
    EXPECT_TRUE(ran_on(mode(), check_eigh_of(adjoint(a) * a, context(), given)));
    EXPECT_EQ(check_fit_of(a, context(), given, true).rank, 5);
    check_qr_of(a, context(), given);
    given.full = true;
    check_svd_of(Dense(given.m, given.n, 1), context(), given);
  }
}

}  // namespace
}  // namespace breakeven::testing

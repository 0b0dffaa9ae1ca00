// Pivoted QR, and solves of indefinite systems.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/offload/route_test.hpp"

namespace breakeven::testing {
namespace {

using Pivoting = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Pivoting, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

Cases each_symmetry(const Cases& cases) {
  return cases.each(&Case::structure, {Structure::symmetric, Structure::hermitian}).each_triangle();
}

TEST_P(Pivoting, QrOrdersItsColumns) {
  expect_right(check_pivoted_qr, each_type()
                                     .each(&Case::m, {1, 11, 40})
                                     .each(&Case::n, {1, 11})
                                     .each(&Case::full, {false, true}));
  expect_right(check_pivoted_qr,
               Cases({.type = Type::z, .m = 17, .n = 5}).each_view(&Case::a).each_order(&Case::c));
  expect_trivial(check_pivoted_qr, each_type({.m = 0, .n = 3}));
  expect_trivial(check_pivoted_qr, each_type({.m = 3, .n = 0}));
}

TEST_P(Pivoting, QrShowsTheRank) {
  const Case given{.m = 60, .n = 12, .mode = mode()};
  const Dense a = matrix_of_rank(5, given);
  check_pivoted_qr_of(a, context(), given);
  TestMatrix<double> r(Dense(12, 12));
  std::vector<Index> order(12);
  pivoted_qr(context(), TestMatrix<double>(a).view(), r.view(), order, {mode()});
  EXPECT_GT(std::abs(r.values()(4, 4)), 1);
  EXPECT_LT(std::abs(r.values()(5, 5)), 1e-11);
  order.pop_back();
  EXPECT_EQ(message_of<InvalidArgument>(
                [&] { pivoted_qr(context(), TestMatrix<double>(a).view(), r.view(), order); }),
            "pivoted_qr: a is 60x12, but there is room for the order of 11 columns");
}

TEST_P(Pivoting, AnIndefiniteSystemIsSolvedFromOneTriangle) {
  expect_right(check_indefinite_solve,
               each_symmetry(each_type({.k = 3}).each(&Case::n, {1, 2, 30})));
  expect_right(
      check_indefinite_solve,
      each_symmetry(
          Cases({.type = Type::z, .n = 7, .k = 2}).each_view(&Case::a).each_order(&Case::b)));
  const Layout on_device{.home = Home::device_only, .context = &context()};
  expect_right(check_indefinite_solve,
               each_symmetry(Cases({.type = Type::z, .a = on_device, .b = on_device})));
  expect_trivial(check_indefinite_solve, each_symmetry(Cases({.n = 0})));
}

TEST_P(Pivoting, ASingularOrNonFiniteSystemChangesNothing) {
  const SolveOptions options{.structure = Structure::symmetric, .mode = mode()};
  const TestMatrix<double> a(Dense(4, 4, 1));
  TestMatrix<double> x(Dense(4, 1, 2));
  EXPECT_THROW(
      solve(context(), a.view(), TestMatrix<double>(Dense(4, 1, 1)).view(), x.view(), options),
      SingularMatrix);
  EXPECT_THROW(
      solve(context(), a.view(), TestMatrix<double>(Dense(4, 1, NAN)).view(), x.view(), options),
      NonFiniteInput);
  EXPECT_TRUE(a.unchanged() && x.unchanged());
}

}  // namespace
}  // namespace breakeven::testing

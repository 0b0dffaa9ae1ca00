#include "tests/offload/route_test.hpp"

namespace breakeven::testing {
namespace {

using Solvers = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Solvers, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

Cases each_cholesky() {
  return each_type({.structure = Structure::positive_definite}).each_triangle();
}

constexpr std::array with_right_hand_sides{check_solve, check_solve_in_place, check_gesv,
                                           check_getrs, check_posv,           check_potrs,
                                           check_trtrs};

TEST_P(Solvers, SolveTakesEveryViewAndKeepsItsInputs) {
  for (const Cases& cases : {each_type(), each_cholesky()}) {
    expect_right(check_solve, cases.each_view(&Case::a).each_view(&Case::b).each_order(&Case::c));
  }
}

TEST_P(Solvers, SolveInPlaceTakesEitherOrder) {
  for (const Cases& cases : {each_type(), each_cholesky()}) {
    expect_right(check_solve_in_place, cases.each_order(&Case::a).each_order(&Case::b));
  }
}

TEST_P(Solvers, GesvLeavesTheFactorsAndTheSolution) {
  expect_right(check_gesv, each_type().each_order(&Case::a).each_order(&Case::b));
}

TEST_P(Solvers, GetrfFactorsTallWideAndSquareMatrices) {
  expect_right(
      check_getrf,
      each_type().each(&Case::m, {1, 11, 37}).each(&Case::n, {1, 11, 37}).each_order(&Case::a));
}

TEST_P(Solvers, GetrsSolvesWithTheMatrixOrItsTranspose) {
  const Cases cases = each_type().each_view(&Case::a).each_order(&Case::b);
  expect_right(check_getrs, cases.each(&Case::transpose, {Transpose::none, Transpose::transpose,
                                                          Transpose::adjoint}));
}

TEST_P(Solvers, GetriInverts) {
  expect_right(check_getri, each_type().each(&Case::n, {1, 21}).each_order(&Case::a));
}

TEST_P(Solvers, PosvLeavesTheFactorAndTheSolution) {
  expect_right(check_posv, each_cholesky().each_order(&Case::a).each_order(&Case::b));
}

TEST_P(Solvers, PotrfAndPotriTouchOneTriangle) {
  for (const Check check : {check_potrf, check_potri}) {
    expect_right(check, each_cholesky().each(&Case::n, {1, 21}).each_order(&Case::a));
  }
}

TEST_P(Solvers, PotrsTakesEveryViewOfTheFactor) {
  expect_right(check_potrs, each_cholesky().each_view(&Case::a).each_order(&Case::b));
}

TEST_P(Solvers, TrtrsTakesEveryViewAndFlag) {
  const Cases cases = each_type().each_view(&Case::a).each_order(&Case::b);
  expect_right(check_trtrs, cases.each_triangle().each_diagonal());
}

TEST_P(Solvers, TrtriInvertsOneTriangle) {
  const Cases cases = each_type().each(&Case::n, {1, 21, 70}).each_order(&Case::a);
  expect_right(check_trtri, cases.each_triangle().each_diagonal());
}

TEST_P(Solvers, OneOrManyRightHandSidesAreSolved) {
  const Cases cases = Cases().each(&Case::type, {Type::s, Type::z}).each(&Case::n, {1, 21});
  for (const Check check : with_right_hand_sides) {
    expect_right(check, cases.each(&Case::k, {1, 45}).each_order(&Case::b));
  }
  expect_right(check_solve, each_cholesky().each(&Case::k, {1, 45}));
}

TEST_P(Solvers, EmptySystemsAreAccepted) {
  for (const Case& empty : {Case{.k = 0}, Case{.n = 0}}) {
    const Cases cases = each_type(empty).each_structure().each_order(&Case::a).each_order(&Case::b);
    for (const Check check : with_right_hand_sides) {
      // gesv still has a matrix to factor.
      (check == check_gesv && empty.n > 0 ? expect_right : expect_trivial)(check, cases);
    }
  }
  for (const Check check : {check_getrf, check_getri, check_potrf, check_potri, check_trtri}) {
    expect_trivial(check, each_type({.n = 0}).each_order(&Case::a));
  }
  expect_trivial(check_getrf, each_type({.m = 0}).each_order(&Case::a));
}

TEST_P(Solvers, RowMajorVectorsWithNoPaddingAreSolved) {
  using T = std::complex<double>;
  constexpr Index n = 21;
  const Dense a0 = positive_definite_matrix<T>(n, 1);
  const std::vector<T> b(n, {1, -2});
  for (const Layout layout : input_layouts<T>()) {
    for (const Structure structure : {Structure::general, Structure::positive_definite}) {
      const TestMatrix<T> a(a0, layout);
      std::vector<T> x(n);
      EXPECT_TRUE(ran_on(
          mode(), solve(context(), a.view(), row_major(b.data(), n, 1), row_major(x.data(), n, 1),
                        {.structure = structure, .mode = mode()})));
      EXPECT_TRUE(solves<T>(a0, Dense::of(col_major(x.data(), n, 1)), Dense(n, 1, b[0]))) << layout;
    }
  }
}

}  // namespace
}  // namespace breakeven::testing

// Parts of a spectrum, and generalized and nonsymmetric problems.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/offload/route_test.hpp"
#include "tests/support/text.hpp"

namespace breakeven::testing {
namespace {

using Eigenproblems = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Eigenproblems, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

constexpr std::array<Check, 3> hermitian_checks{check_part_of_eigh, check_generalized_eigh,
                                                check_generalized_eigenvalues};

TEST_P(Eigenproblems, FindAllOrSomeValues) {
  for (const Check check : hermitian_checks) {
    expect_right(check, each_type({.n = 13}).each(&Case::k, {1, 12, 13}).each_triangle());
    expect_trivial(check, each_type({.n = 5, .k = 0}));
  }
}

TEST_P(Eigenproblems, OfAGeneralMatrixHaveComplexValues) {
  expect_right(check_eig, each_type().each(&Case::n, {6, 37}));
  expect_trivial(check_eig, each_type({.n = 0}));
}

TEST_P(Eigenproblems, TakeEveryView) {
  const Cases cases = Cases({.n = 9, .k = 3})
                          .each(&Case::type, {Type::s, Type::z})
                          .each_view(&Case::a)
                          .each_order(&Case::c);
  expect_right(check_eig, cases);
  expect_right(check_part_of_eigh, cases);
  expect_right(check_generalized_eigh, cases.each_view(&Case::b));
  const Layout on_device{.home = Home::device_only, .context = &context()};
  const Cases resident =
      each_type({.n = 9, .k = 3, .a = on_device, .b = on_device, .c = {.home = Home::resident}});
  expect_right(check_generalized_eigh, resident);
  expect_right(check_eig, resident);
}

TEST_P(Eigenproblems, RefuseAMetricThatIsNotDefinite) {
  const TestMatrix<double> a(identity(3));
  const TestMatrix<double> b(Dense::generate(3, 3, [](Index i, Index j) {
    return i != j ? 0 : i == 2 ? -1 : 1;
  }));
  std::vector<double> values(3);
  EXPECT_EQ(message_of<NotPositiveDefinite>(
                [&] { eigenvalues(context(), a.view(), b.view(), values, {.mode = mode()}); }),
            "eigenvalues: b is not positive definite: it fails at index 2");
  const TestMatrix<double> spoiled(Dense(3, 3, NAN));
  EXPECT_EQ(message_of<NonFiniteInput>([&] {
              eigenvalues(context(), a.view(), spoiled.view(), values, {.mode = mode()});
            }),
            "eigenvalues: b holds a NaN or an infinity");
  EXPECT_TRUE(a.unchanged() && b.unchanged());
}

TEST_P(Eigenproblems, RefuseASubsetThatDoesNotFit) {
  const TestMatrix<double> a(identity(3));
  std::vector<double> values(2);
  const auto message_for = [&](Subset subset) {
    return message_of<InvalidArgument>(
        [&] { eigenvalues(context(), a.view(), values, {.subset = subset}); });
  };
  EXPECT_EQ(message_for({2, 2}),
            "eigenvalues: a is 3x3, so it does not have 2 values from index 2");
  EXPECT_EQ(message_for({-1, 2}),
            "eigenvalues: a is 3x3, so it does not have 2 values from index -1");
  EXPECT_EQ(message_for({0, 1}), "eigenvalues: the subset has 1 values, but there is room for 2");
}

TEST_P(Eigenproblems, OfADefectiveMatrixAreTheHostsAndThrow) {
  const Dense mirror =
      Dense::generate(3, 3, [](Index i, Index j) { return (i == j ? 1 : 0) - 2.0 / 3; });
  const auto disguised = [&](std::array<double, 9> elements) {
    return mirror *
           Dense::generate(3, 3, [&](Index i, Index j) { return elements.at(i + 3 * j); }) * mirror;
  };
  // It is similar to a Jordan block of order 2 for the value 2, beside the value 5.
  const TestMatrix<double> a(disguised({1, -1, 3, 1, 3, 3, 0, 0, 5}));
  TestMatrix<Number> vectors(Dense(3, 3));
  std::vector<Number> values(3);
  EXPECT_THROW(eig(context(), a.view(), values, vectors.view(), {mode()}), DefectiveMatrix);
  EXPECT_NEAR(std::abs(values[0] * values[1] * values[2]), 20, 1e-6);
  EXPECT_TRUE(a.unchanged());
  // Rounding may split that block into a conjugate pair, whose left vectors pass the check. A block
  // of order 3 fails it however it splits.
  const TestMatrix<double> larger(disguised({2, 0, 0, 1, 2, 0, 0, 1, 2}));
  EXPECT_EQ(eig(context(), larger.view(), values, {mode()}).redo,
            mode() == Mode::gpu ? Redo::defective : Redo::none);
  EXPECT_THROW(eig(context(), TestMatrix<double>(Dense(3, 3, INFINITY)).view(), values, {mode()}),
               NonFiniteInput);
}

TEST_P(Eigenproblems, AreDefectiveForAJordanBlockButNotForMixedUnits) {
  const auto matrix = [](double diagonal, double below) {
    return Dense::generate(2, 2, [=](Index i, Index j) {
      return i == j ? diagonal : i < j ? 1 : below;
    });
  };
  for (const Case& given : each_type({.mode = mode()})) {
    EXPECT_THROW(check_eig_of(matrix(3, 0), context(), given), DefectiveMatrix);
    EXPECT_NO_THROW(check_eig_of(matrix(0, -1e4), context(), given));
  }
}

using GeneralEigenproblems = DeviceTest;

TEST_F(GeneralEigenproblems, ThatLapackWouldBalanceAreTheHosts) {
  const Dense a = random_matrix<double>(8, 8, 1);
  const Dense scaled =
      Dense::generate(8, 8, [&](Index i, Index j) { return a(i, j) * std::exp2(5 * (i - j)); });
  std::vector<Number> values(8);
  for (const Dense& given : {scaled, triangular(a, Triangle::upper)}) {
    EXPECT_EQ(eig(forced_context(), TestMatrix<double>(given).view(), values).redo, Redo::graded);
  }
  EXPECT_EQ(values[3], a(3, 3));
}

}  // namespace
}  // namespace breakeven::testing

#include "tests/offload/route_test.hpp"

namespace breakeven::testing {
namespace {

using Products = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Products, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

Cases each_shape(const Case& first) {
  return Cases(first).each(&Case::m, {1, 8, 37}).each(&Case::n, {1, 8, 37});
}

constexpr std::array rank_updates{check_syrk, check_herk, check_syr2k, check_her2k};
constexpr std::array sided{check_symm, check_hemm, check_trmm, check_trsm};

TEST_P(Products, GemmTakesEveryView) {
  expect_right(check_gemm,
               each_type().each_view(&Case::a).each_view(&Case::b).each_order(&Case::c));
}

TEST_P(Products, GemmTakesLongAndThinShapes) {
  expect_right(check_gemm, each_shape({}).each(&Case::k, {1, 8, 83}).each(&Case::beta, {0, 1}));
}

TEST_P(Products, SymmAndHemmTakeEveryViewOfEitherTriangleFromEitherSide) {
  for (const Check check : {check_symm, check_hemm}) {
    expect_right(check,
                 each_type().each_view(&Case::a).each_order(&Case::c).each_triangle().each_side());
    expect_right(check, each_type().each_view(&Case::b).each_order(&Case::c));
  }
}

TEST_P(Products, RankUpdatesTakeEveryViewAndWriteOneTriangle) {
  for (const Check check : rank_updates) {
    expect_right(check, each_type().each_view(&Case::a).each_order(&Case::c).each_triangle());
  }
}

TEST_P(Products, Rank2kUpdatesTakeEveryPairOfViews) {
  const Cases cases = Cases().each(&Case::type, {Type::s, Type::z});
  for (const Check check : {check_syr2k, check_her2k}) {
    expect_right(check, cases.each_view(&Case::a).each_view(&Case::b).each_order(&Case::c));
  }
}

TEST_P(Products, RankUpdatesAndGramTakeLongAndThinShapes) {
  const Cases cases =
      Cases({.type = Type::z}).each(&Case::n, {1, 8, 37}).each(&Case::k, {1, 83}).each_triangle();
  for (const Check check : {check_syrk, check_herk, check_syr2k, check_her2k, check_gram}) {
    expect_right(check, cases);
  }
}

TEST_P(Products, TrmmAndTrsmTakeEveryViewAndFlag) {
  const Cases cases = each_type().each_view(&Case::a).each_order(&Case::b);
  for (const Check check : {check_trmm, check_trsm}) {
    expect_right(check, cases.each_triangle().each_side().each_diagonal());
  }
}

TEST_P(Products, SidedProductsTakeLongAndThinShapes) {
  for (const Check check : sided) {
    expect_right(check, each_shape({.type = Type::c}).each_side());
  }
}

TEST_P(Products, GramTakesWeightsOfAnySignAndEveryView) {
  const Cases cases = each_type({.k = 29}).each_view(&Case::a).each_order(&Case::c);
  expect_right(check_gram, cases);
  expect_right(check_gram_triangle, cases.each_triangle());
}

TEST_P(Products, ZeroBetaIgnoresNanInTheOutput) {
  const Cases cases = each_type({.beta = 0});
  expect_right(check_gemm, cases);
  expect_right(check_symm, cases.each_side());
  expect_right(check_hemm, cases.each_side());
  for (const Check check : rank_updates) {
    expect_right(check, cases.each_triangle());
  }
}

TEST_P(Products, ZeroAlphaIgnoresNanInTheInputs) {
  const Cases cases = each_type({.alpha = 0}).each(&Case::beta, {0, 2});
  expect_trivial(check_gemm, cases);
  for (const auto& checks : {rank_updates, sided}) {
    for (const Check check : checks) {
      expect_trivial(check, cases);
    }
  }
}

TEST_P(Products, AnEmptyInnerSizeOnlyScalesTheOutput) {
  const Cases cases =
      each_type({.k = 0}).each(&Case::beta, {0, 2}).each_view(&Case::a).each_order(&Case::c);
  expect_trivial(check_gemm, cases);
  expect_trivial(check_gram, cases);
  for (const Check check : rank_updates) {
    expect_trivial(check, cases);
  }
}

TEST_P(Products, AnEmptyOutputIsLeftAlone) {
  const auto empty = [](const Case& first) {
    return each_type(first).each_order(&Case::a).each_order(&Case::b).each_order(&Case::c);
  };
  for (const Check check : {check_gemm, check_symm, check_hemm, check_trmm, check_trsm}) {
    expect_trivial(check, empty({.m = 0}));
    expect_trivial(check, empty({.n = 0}));
  }
  for (const Check check : {check_syrk, check_herk, check_syr2k, check_her2k, check_gram}) {
    expect_trivial(check, empty({.n = 0}));
  }
}

}  // namespace
}  // namespace breakeven::testing

#include "tests/offload/route_test.hpp"

namespace breakeven::testing {
namespace {

using Batches = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Batches, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

constexpr Case items{.m = 5, .n = 4, .k = 3};

TEST_P(Batches, EveryLayoutIsTakenWithAndWithoutPadding) {
  const Cases cases =
      each_type(items).each_view(&Case::a).each_order(&Case::b).each_order(&Case::c);
  for (const Check check : {check_gemm_batched, check_solve_batched}) {
    expect_right(check, cases.each(&Case::padded, {false, true}));
  }
}

TEST_P(Batches, SquaresAreTakenInEveryLayoutAndTriangle) {
  const Cases cases =
      each_type(items).each_view(&Case::a).each_order(&Case::c).each(&Case::padded, {false, true});
  expect_right(check_invert_batched, cases);
  expect_right(check_cholesky_batched, cases.each_triangle());
  expect_right(check_eigh_batched, cases.each_triangle());
}

TEST_P(Batches, ItemsMayHaveOneElementOrMoreRowsThanAWarp) {
  const Cases cases = each_type({.k = 2, .padded = false}).each(&Case::n, {1, 35});
  for (const Check check :
       {check_solve_batched, check_invert_batched, check_cholesky_batched, check_eigh_batched}) {
    expect_right(check, cases);
  }
}

TEST_P(Batches, ResidentMatricesHoldThemToo) {
  Case given = items;
  given.a = given.b = given.c = {.home = Home::device_only, .context = &context()};
  for (const Check check : {check_gemm_batched, check_solve_batched, check_invert_batched,
                            check_cholesky_batched, check_eigh_batched}) {
    expect_right(check, Cases(given).each(&Case::padded, {false, true}));
  }
}

TEST_P(Batches, ASubsetOfTheEigenvaluesIsRefused) {
  std::vector<double> ones(12, 1);
  std::vector<double> values(6);
  const BatchView a(col_major(ones.data(), 2, 2), 3);
  EXPECT_THROW(eigenvalues_batched<double>(context(), a, values, {.subset = Subset{0, 1}}),
               InvalidArgument);
}

TEST_P(Batches, AllItemsMayShareAnInput) {
  const std::vector<double> scale{2, 0, 0, 3};
  std::vector<double> b(40, 6);
  std::vector<double> x(40, NAN);
  const BatchView shared(col_major(scale.data(), 2, 2), 20, 0);
  const BatchView vectors(col_major(b.data(), 2, 1), 20);
  const BatchView results(col_major(x.data(), 2, 1), 20);
  EXPECT_TRUE(ran_on(mode(), gemm_batched(context(), 1, shared, vectors, 0, results, {mode()})));
  EXPECT_EQ(std::vector(x.end() - 2, x.end()), std::vector<double>({12, 18}));
  EXPECT_TRUE(ran_on(mode(), solve_batched(context(), shared, vectors, results, {mode()})));
  EXPECT_EQ(std::vector(x.end() - 2, x.end()), std::vector<double>({3, 2}));
}

TEST_P(Batches, TheFirstSingularItemIsNamed) {
  std::vector<double> a;
  for (int item = 0; item < 30; ++item) {
    a.insert(a.end(), {1, 2, 2, item == 17 || item == 25 ? 4.0 : 5.0});
  }
  const std::vector<double> b(60, 1);
  std::vector<double> x(60);
  try {
    solve_batched<double>(context(), {col_major(a.data(), 2, 2), 30},
                          {col_major(b.data(), 2, 1), 30}, {col_major(x.data(), 2, 1), 30},
                          {mode()});
    ADD_FAILURE() << "nothing was thrown";
  } catch (const SingularInBatch& error) {
    EXPECT_EQ(std::pair(error.item(), error.index()), std::pair(Index{17}, Index{1}));
  }
}

/// Items of order 2, which are all alike but for the last.
class Pairs {
 public:
  Pairs(Index count, std::array<double, 4> last)
      : count_(count), results_(4 * count), values_(2 * count) {
    for (Index item = 1; item < count; ++item) {
      elements_.insert(elements_.end(), {2, 1, 1, 2});
    }
    elements_.insert(elements_.end(), last.begin(), last.end());
  }

  [[nodiscard]] BatchView<double> a() { return {col_major(elements_.data(), 2, 2), count_}; }
  [[nodiscard]] BatchView<double> result() { return {col_major(results_.data(), 2, 2), count_}; }
  [[nodiscard]] std::span<double> values() { return values_; }
  [[nodiscard]] std::vector<double> last_result() const {
    return {results_.end() - 4, results_.end()};
  }

 private:
  Index count_;
  std::vector<double> elements_;
  std::vector<double> results_;
  std::vector<double> values_;
};

// One item is a call of its own.
TEST_P(Batches, EachKindOfBadItemIsNamed) {
  for (const Index count : {1, 30}) {
    Pairs singular(count, {1, 1, 1, 1});
    EXPECT_THROW(invert_batched(context(), singular.a(), singular.result(), {mode()}),
                 SingularInBatch);
    Pairs indefinite(count, {1, 2, 2, 1});
    try {
      cholesky_batched(context(), indefinite.a(), indefinite.result(), {.mode = mode()});
      ADD_FAILURE() << "nothing was thrown";
    } catch (const NotPositiveDefiniteInBatch& error) {
      EXPECT_EQ(std::pair(error.item(), error.index()), std::pair(count - 1, Index{1}));
    }
    Pairs spoiled(count, {1, NAN, 2, 1});
    try {
      eigenvalues_batched(context(), spoiled.a(), spoiled.values(), {.mode = mode()});
      ADD_FAILURE() << "nothing was thrown";
    } catch (const NonFiniteInput& error) {
      EXPECT_EQ(error.what(), "eigenvalues_batched: item " + std::to_string(count - 1) +
                                  " holds a NaN or an infinity");
    }
  }
}

TEST_P(Batches, EachItemIsJudgedByItsOwnScale) {
  for (const Index count : {1, 30}) {
    Pairs tiny(count, {0x1p-80, 0, 0, 0x1p-78});
    EXPECT_TRUE(ran_on(mode(), invert_batched(context(), tiny.a(), tiny.result(), {mode()})));
    EXPECT_EQ(tiny.last_result(), std::vector<double>({0x1p80, 0, 0, 0x1p78}));
    EXPECT_TRUE(
        ran_on(mode(), cholesky_batched(context(), tiny.a(), tiny.result(), {.mode = mode()})));
    EXPECT_EQ(tiny.last_result(), std::vector<double>({0x1p-40, 0, 0, 0x1p-39}));
    EXPECT_TRUE(ran_on(
        mode(), eigh_batched(context(), tiny.a(), tiny.values(), tiny.result(), {.mode = mode()})));
    EXPECT_DOUBLE_EQ(tiny.values().back(), 0x1p-78);
  }
  Pairs zero(30, {});
  EXPECT_TRUE(
      ran_on(mode(), eigenvalues_batched(context(), zero.a(), zero.values(), {.mode = mode()})));
  EXPECT_EQ(zero.values().back(), 0);
}

using UnusualItems = DeviceTest;

TEST_F(UnusualItems, LeaveTheBatchToTheHost) {
  Context& ctx = forced_context();
  Pairs nearly_singular(30, {1, 1, 1, 1 + 0x1p-52});
  EXPECT_EQ(invert_batched(ctx, nearly_singular.a(), nearly_singular.result()).redo,
            Redo::negligible_pivot);
  EXPECT_EQ(cholesky_batched(ctx, nearly_singular.a(), nearly_singular.result()).redo,
            Redo::negligible_pivot);
  Pairs graded(30, {1, 1e-10, 1e-10, 2e-20});
  EXPECT_EQ(eigenvalues_batched(ctx, graded.a(), graded.values()).redo, Redo::graded);
  EXPECT_NEAR(graded.values()[58], 1e-20, 1e-30);
  Pairs huge(30, {1e200, 0, 0, 1e200});
  EXPECT_EQ(eigenvalues_batched(ctx, huge.a(), huge.values()).redo, Redo::extreme_scale);
}

TEST(BadBatches, AreRefused) {
  std::vector<double> memory(400);
  const auto part = [&](Index offset, Index count, Index stride) {
    return BatchView(col_major(memory.data() + offset, 2, 2), count, stride);
  };
  Context& ctx = forced_context();
  const Resident<double> small(2, 6);
  for (const BatchView<double>& c :
       {part(200, 4, 4), part(200, 5, 3), part(200, 5, -4), part(16, 5, 4),
        part(200, 5, Index{1} << 62), BatchView(small.block(0, 0, 2, 2), 5)}) {
    EXPECT_THROW(gemm_batched(ctx, 1, part(0, 5, 4), part(100, 5, 4), 0, c), InvalidArgument);
  }
  std::vector<double> values(9);
  EXPECT_THROW(eigenvalues_batched(ctx, part(0, 5, 4), values), InvalidArgument);
  EXPECT_THROW(eigenvalues_batched(ctx, part(0, 5, 4), std::span(memory).first(10)),
               InvalidArgument);
  EXPECT_THROW(invert_batched(ctx, part(0, 5, 4), part(200, 4, 4)), InvalidArgument);
  EXPECT_EQ(solve_batched(ctx, part(0, 0, 4), part(100, 0, 4), part(200, 0, 4)).reason,
            Reason::trivial);
}

}  // namespace
}  // namespace breakeven::testing

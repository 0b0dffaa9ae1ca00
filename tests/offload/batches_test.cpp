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

TEST_P(Batches, ResidentMatricesHoldThemToo) {
  Case given = items;
  given.a = given.b = given.c = {.home = Home::device_only, .context = &context()};
  for (const Check check : {check_gemm_batched, check_solve_batched}) {
    expect_right(check, Cases(given).each(&Case::padded, {false, true}));
  }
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
  EXPECT_EQ(solve_batched(ctx, part(0, 0, 4), part(100, 0, 4), part(200, 0, 4)).reason,
            Reason::trivial);
}

}  // namespace
}  // namespace breakeven::testing

#include "tests/offload/decomposition_checks.hpp"
#include "tests/offload/route_test.hpp"

#include <breakeven/transfer.hpp>

namespace breakeven::testing {
namespace {

constexpr std::array every_check{
    check_gemm,          check_gemv,          check_symm,  check_hemm,           check_syrk,
    check_herk,          check_syr2k,         check_her2k, check_trmm,           check_trsm,
    check_gram,          check_gram_triangle, check_solve, check_solve_in_place, check_gesv,
    check_getrf,         check_getrs,         check_getri, check_posv,           check_potrf,
    check_potrs,         check_potri,         check_trtrs, check_trtri,          check_qr,
    check_least_squares, check_eigh,          check_svd,   check_symv,           check_hemv,
    check_trmv,          check_trsv};

using ResidentOperands = RouteTest;
INSTANTIATE_TEST_SUITE_P(, ResidentOperands, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

TEST_P(ResidentOperands, EveryOperationTakesThemFromEitherSide) {
  for (const Home home : {Home::resident, Home::device_only}) {
    const Layout layout{.home = home, .context = &context()};
    const Case given{.m = 11, .n = 9, .k = 5, .a = layout, .b = layout, .c = layout};
    for (const Check check : every_check) {
      expect_right(check, Cases(given).each(&Case::type, {Type::s, Type::z}).each_triangle());
    }
  }
}

TEST_P(ResidentOperands, TheyMixWithOtherViewsAndOrders) {
  const Layout rows{.order = Order::row_major, .home = Home::device_only, .context = &context()};
  const Layout cols{.home = Home::device_only, .context = &context()};
  for (const Case& given : {Case{.a = cols}, Case{.a = rows, .c = cols}, Case{.b = cols},
                            Case{.type = Type::c, .b = rows, .c = rows}}) {
    for (const Check check : every_check) {
      expect_right(check, Cases(given));
    }
  }
}

TEST_P(ResidentOperands, GemvTakesEveryView) {
  expect_right(check_gemv,
               each_type().each_view(&Case::a).each_order(&Case::b).each_order(&Case::c));
  expect_right(check_gemv, each_type({.beta = 0}));
  expect_trivial(check_gemv, each_type({.n = 0}));
}

TEST_P(ResidentOperands, SoDoTheOtherProductsWithAVector) {
  const Cases views = each_type().each_view(&Case::a).each_order(&Case::b).each_triangle();
  expect_right(check_symv, views);
  expect_right(check_hemv, views);
  expect_right(check_hemv, each_type({.beta = 0, .c = by_rows}));
  expect_right(check_trmv, views.each_diagonal());
  expect_right(check_trsv, views.each_diagonal());
  expect_trivial(check_symv, each_type({.alpha = 0}));
  expect_trivial(check_trsv, each_type({.m = 0}));
}

class Residents : public DeviceTest {
 protected:
  static constexpr Index n = 24;
  static constexpr std::size_t bytes = n * n * sizeof(double);

  static Resident<double> random(std::uint64_t seed, const ResidentOptions& options = {}) {
    return Resident<double>::copy_of(TestMatrix<double>(random_matrix<double>(n, n, seed)).view(),
                                     options);
  }

  static std::pair<std::size_t, std::size_t> traffic(const Context& ctx) {
    const TransferStatistics now = transfer_statistics(ctx);
    return {now.uploads.staged_bytes + now.uploads.direct_bytes,
            now.downloads.staged_bytes + now.downloads.direct_bytes};
  }

  Context& ctx_ = forced_context();
};

TEST_F(Residents, AChainOfCallsMovesEachInputOnceAndOnlyTheResultBack) {
  const Resident<double> a = random(1);
  Resident<double> b(n, n);
  Resident<double> c(n, n);
  ASSERT_TRUE(ctx_.start_device());
  const auto [up, down] = traffic(ctx_);
  gemm(ctx_, 1, a, a, 0, b);
  gemm(ctx_, 1, b, a.transposed(), 1, c);
  copy(ctx_, c, b);
  gemm(ctx_, -1, a, b, 1, c);
  EXPECT_EQ(traffic(ctx_), std::pair(up + bytes, down));
  EXPECT_TRUE(c.copies().device && !c.copies().host);
  const Dense a0 = Dense::of(a.read());
  EXPECT_TRUE(is_close<double>(Dense::of(c.read()),
                               (identity(n) + -1.0 * a0) * a0 * a0 * transposed(a0), 1e3));
  static_cast<void>(c.read());
  EXPECT_EQ(traffic(ctx_), std::pair(up + bytes, down + bytes));
}

TEST_F(Residents, WritingOnTheHostOrInvalidatingOutdatesTheTwin) {
  std::vector<double> memory(n * n, 1);
  auto a = Resident<double>::borrowing(row_major(memory.data(), n, n));
  Resident<double> square(n, n);
  const auto corner = [&] {
    EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx_, 1, a, a, 0, square)));
    return square.read()(0, 0);
  };
  EXPECT_EQ(corner(), n);
  a.write()(0, 0) = 2;
  EXPECT_EQ(corner(), n + 3);
  memory[0] = 3;
  a.invalidate();
  EXPECT_EQ(corner(), n + 8);
}

TEST_F(Residents, BorrowedMemoryGetsItsResultWhenItIsGivenBack) {
  const std::vector<double> ones(n * n, 1);
  std::vector<double> memory(n * n);
  {
    const auto a = Resident<const double>::borrowing(col_major(ones.data(), n, n));
    auto first = Resident<double>::borrowing(col_major(memory.data(), n, n));
    gemm(ctx_, 1, a, a, 0, first);
    const Resident<double> second = std::move(first);
    EXPECT_EQ(memory.back(), 0);
  }
  EXPECT_EQ(memory.back(), n);
}

TEST_F(Residents, BlocksOfOneMatrixAreOperandsAndTheRestIsKept) {
  Resident<double> a = random(1);
  Dense expected = Dense::of(a.read());
  for (const Mode mode : {Mode::gpu, Mode::cpu, Mode::gpu}) {
    gemm(ctx_, 1, a.block(0, 0, 4, 3), a.block(5, 0, 3, 2), 0, a.block(9, 7, 4, 2), {mode});
    for (Index i = 0; i < 8; ++i) {
      expected(9 + i / 2, 7 + i % 2) = 0;
      for (Index l = 0; l < 3; ++l) {
        expected(9 + i / 2, 7 + i % 2) += expected(i / 2, l) * expected(5 + l, i % 2);
      }
    }
  }
  EXPECT_TRUE(is_close<double>(Dense::of(a.read()), expected, 3));
  EXPECT_THROW(gemm(ctx_, 1, a, a, 0, a), InvalidArgument);
  EXPECT_THROW(static_cast<void>(a(0, 0)), InvalidArgument);
  EXPECT_THROW(static_cast<void>(a.block(0, 0, 1, 1).data()), InvalidArgument);
}

TEST_F(Residents, UnusualNumbersOnTheDeviceAreRedoneOnTheHost) {
  const Layout there{.home = Home::device_only, .context = &ctx_};
  const TestMatrix<double> singular(Dense(n, n, 1), there);
  const TestMatrix<double> lower(triangular_matrix<double>(n, Triangle::lower, 1), there);
  Dense spoiled = random_matrix<double>(n, n, 2);
  spoiled(n - 1, n - 1) = INFINITY;
  TestMatrix<double> b(spoiled, there);
  TestMatrix<double> x(identity(n), there);
  EXPECT_THROW(solve(ctx_, singular.view(), lower.view(), x.view()), SingularMatrix);
  EXPECT_TRUE(x.unchanged());
  EXPECT_EQ(trsm(tiny_context(), 1, lower.view(), b.view()).redo, Redo::non_finite_input);
  EXPECT_TRUE(std::isfinite(b.values()(0, 0).real()) &&
              std::isinf(b.values()(n - 1, n - 1).real()));
}

TEST_F(Residents, TheLeastRecentlyUsedAreEvictedForRoom) {
  Options options = forced_options();
  options.device_memory = {.bytes = std::size_t{256} << 10};
  Context ctx(options);
  constexpr Index order = 64;
  const TestMatrix<double> unit(identity(order));
  std::vector<Resident<double>> results;
  for (int i = 0; i < 20; ++i) {
    EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx, i + 1, unit.view(), unit.view(), 0,
                                       results.emplace_back(order, order))));
  }
  EXPECT_TRUE(results.front().copies().host && !results.front().copies().device);
  EXPECT_TRUE(!results.back().copies().host && results.back().copies().device);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(results[i].read()(order - 1, order - 1), i + 1);
  }
  Resident<double> too_large(200, 200);
  const Resident<double> column =
      Resident<double>::copy_of(TestMatrix<double>(Dense(200, 1, 2)).view());
  EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx, 1, column, column.transposed(), 0, too_large)));
  EXPECT_EQ(too_large.read()(199, 199), 4);
}

TEST(ResidentsWithNoDevice, WorkTheSame) {
  Options options = forced_options();
  options.devices = std::vector<int>{};
  Context ctx(options);
  const Layout layout{.home = Home::resident};
  for (const Check check : every_check) {
    EXPECT_EQ(check(ctx, {.a = layout, .b = layout, .c = layout}).reason, Reason::no_device);
  }
  EXPECT_THROW(Resident<float>(-1, 2), InvalidArgument);
}

TEST_F(Residents, EmptyOnesWorkEverywhere) {
  const Resident<double> full = random(1);
  for (const auto& [rows, cols] : {std::pair<Index, Index>{0, n}, {n, 0}, {0, 0}}) {
    Resident<double> empty(rows, cols);
    EXPECT_EQ(empty.read().cols(), cols);
    EXPECT_EQ(empty.write().rows(), rows);
    empty.invalidate();
    empty.evict();
    auto again = Resident<double>::copy_of(full.read().block(0, 0, rows, cols));
    copy(ctx_, empty, again);
    auto product = Resident<double>::copy_of(full.read().block(0, 0, rows, rows));
    gemm(ctx_, 1, again, empty.transposed(), 0, product);
    EXPECT_EQ(std::count(product.read().data(), product.read().data() + rows * rows, 0.0),
              rows * rows);
  }
}

TEST_F(Residents, InvalidatingOneThatTheHostNeverWroteLeavesZeros) {
  for (const bool has_been_on_device : {false, true}) {
    static_cast<void>(random(1));  // Its memory is likely to be the next one's.
    Resident<double> blank(n, n);
    if (has_been_on_device) {
      gemm(ctx_, 1, random(2), random(3), 0, blank);
    }
    blank.invalidate();
    EXPECT_EQ(std::count(blank.read().data(), blank.read().data() + n * n, 0.0), n * n);
  }
}

}  // namespace
}  // namespace breakeven::testing

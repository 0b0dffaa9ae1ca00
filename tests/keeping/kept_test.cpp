#include "tests/keeping/matrix.hpp"

#include <breakeven/transfer.hpp>

namespace breakeven::testing {
namespace {

class Kept : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!kernel_can_watch()) {
      GTEST_SKIP() << "the kernel cannot watch memory";
    }
  }

  void TearDown() override {
    if (!tests_cuda()) {
      reset_dials();
    }
  }

  static void keep(Context& context, MatrixView<const double> matrix) {
    EXPECT_FALSE(check_product(context, matrix).kept);
    ASSERT_TRUE(check_product(context, matrix).kept);
  }

  static std::size_t bytes_in_use(Context& context) {
    return transfer_statistics(context).device.in_use_bytes;
  }

  LargeMatrix a;
  Context ctx{forced_options()};
};

TEST_F(Kept, AMatrixCrossesOnceForItsBlocksTransposesAndThinProducts) {
  keep(ctx, a.view());
  const Statistics before = ctx.statistics();
  for (const MatrixView<double>& part :
       {a.view(), a.view().transposed(), a.view().block(3, 5, n - 9, n - 6),
        col_major(a.data() + 1, 2 * n, n / 2 - 1)}) {
    for (const Index cols : {1, 3}) {
      const Decision decision = check_product(ctx, part, cols);
      EXPECT_TRUE(ran_on(Mode::gpu, decision));
      EXPECT_TRUE(decision.kept);
    }
  }
  const Statistics after = ctx.statistics();
  EXPECT_EQ(after.gpu_calls - before.gpu_calls, 8);
  EXPECT_LT(after.uploaded_bytes - before.uploaded_bytes, LargeMatrix::bytes / 20);
}

TEST_F(Kept, AWriteToOneFactorIsSeenThoughTheOtherIsABlockOfTheSameMatrix) {
  const Mapped memory(2 * LargeMatrix::bytes);
  const auto whole = col_major(reinterpret_cast<double*>(memory.data()), n * n, 2);
  std::fill_n(whole.data(), 2 * n * n, 1);
  keep(ctx, whole.transposed());
  whole(n, 1) = 2;
  double product = 0;
  gemv(ctx, 1, whole.block(0, 0, n * n, 1).transposed(), whole.block(0, 1, n * n, 1), 0,
       col_major(&product, 1, 1));
  EXPECT_EQ(product, n * n + 1);
}

TEST_F(Kept, TheFactorsOfRepeatedSolvesAreKept) {
  for (Index j = 0; j < n; ++j) {
    std::fill_n(&a.view()(0, j), n, 0);
    a.view()(j, j) = 2;
  }
  std::vector<Index> pivots(n);
  std::iota(pivots.begin(), pivots.end(), 1);
  std::vector<double> x(n, 1 << 12);
  const auto column = col_major(x.data(), n, 1);
  trsv(ctx, a.view(), column);
  EXPECT_TRUE(trsv(ctx, a.view(), column).kept);
  EXPECT_TRUE(getrs(ctx, a.view(), pivots, column).kept);
  EXPECT_TRUE(potrs(ctx, a.view(), column).kept);
  a.view()(n / 2, n / 2) = 4;
  EXPECT_TRUE(ran_on(Mode::gpu, trsm(ctx, 1, a.view(), column)));
  EXPECT_EQ(x[n / 2], 32);
  EXPECT_EQ(std::ranges::count(x, 64), n - 1);
}

TEST_F(Kept, ACopyGoesWhenItsMemoryIsFreedOrItIsIdle) {
  Options options = forced_options();
  options.idle_seconds = 2;
  Context own(options);
  keep(own, a.view());
  EXPECT_GE(bytes_in_use(own), LargeMatrix::bytes);
  EXPECT_TRUE(comes_true([&] { return own.statistics().device_bytes < 1 << 20; }));
  {
    const LargeMatrix passing;
    keep(ctx, passing.view());
  }
  EXPECT_TRUE(comes_true([&] {
    check_product(ctx, a.view().block(0, 0, n, n - 1), a.view().block(0, 0, n, n - 1), 1,
                  Mode::cpu);
    return bytes_in_use(ctx) < LargeMatrix::bytes;
  }));
}

TEST_F(Kept, ACopyIsEvictedBeforeAResidentMatrix) {
  Options options = forced_options();
  options.set("BREAKEVEN_DEVICE_MEMORY", std::to_string(LargeMatrix::bytes * 5 / 2));
  Context own(options);
  const auto older = Resident<double>::copy_of(a.view());
  check_product(own, older, a.view());
  keep(own, a.view());
  const auto newer = Resident<double>::copy_of(a.view());
  EXPECT_TRUE(ran_on(Mode::gpu, check_product(own, newer, a.view())));
  EXPECT_TRUE(older.copies().device && newer.copies().device);
  EXPECT_FALSE(check_product(own, a.view().block(0, 0, n, n - 1)).kept);
}

TEST_F(Kept, NothingIsKeptIfItIsTurnedOffOrRunsMustRepeat) {
  for (const auto& [variable, value] :
       {std::pair{"BREAKEVEN_KEEP", "0"}, {"BREAKEVEN_REPRODUCIBLE", "1"}}) {
    Options options = forced_options();
    options.set(variable, value);
    Context own(options);
    for (int call = 0; call < 3; ++call) {
      EXPECT_FALSE(check_product(own, a.view()).kept);
    }
    EXPECT_NE(own.report().keeping.find(variable), std::string::npos);
  }
  EXPECT_TRUE(ctx.report().keeping.starts_with("on")) << ctx.report().keeping;
}

TEST_F(Kept, ABorrowedResidentThatIsChangedWithoutAWordIsUploadedAgain) {
  for (const Index rows : {Index{5}, n}) {
    const auto memory = col_major(a.data(), rows, n);
    const auto borrowed = Resident<double>::borrowing(memory);
    check_product(ctx, borrowed, memory);
    const std::int64_t before = ctx.statistics().uploaded_bytes;
    check_product(ctx, borrowed, memory);
    EXPECT_LT(ctx.statistics().uploaded_bytes - before, rows * n * 4);
    memory(2, n / 2) += 1;
    EXPECT_TRUE(ran_on(Mode::gpu, check_product(ctx, borrowed, memory)));

    // Likewise once a result has been read back into it.
    scale(ctx, 2, borrowed);
    static_cast<void>(borrowed.read());
    memory(3, n / 3) += 1;
    EXPECT_TRUE(ran_on(Mode::gpu, check_product(ctx, borrowed, memory)));
  }
}

TEST_F(Kept, BorrowedBlocksOfOneMatrixDoNotDisturbEachOther) {
  const auto upper = a.view().block(0, 0, n / 2, n);
  const auto borrowed = Resident<double>::borrowing(upper);
  check_product(ctx, borrowed, upper);
  const std::int64_t before = ctx.statistics().uploaded_bytes;
  a.view()(n - 1, n / 2) += 1;
  check_product(ctx, borrowed, upper);
  EXPECT_LT(ctx.statistics().uploaded_bytes - before, n * n);
}

TEST_F(Kept, LosingTheDeviceAtAnyStepLosesNoAnswer) {
  if (tests_cuda()) {
    GTEST_SKIP() << "only the simulated device can be made to fail";
  }
  for (const bool for_good : {false, true}) {
    for (int step = 0; step < 8; ++step) {
      Context own(forced_options());
      // In the upload of the copy, and then in a call that uses it.
      for (int call = 0; call < (for_good ? 1 + step % 2 : 2); ++call) {
        check_product(own, a.view());
      }
      fail_after(step, for_good);
      for (int call = 0; call < 2; ++call) {
        check_product(own, a.view());
      }
      reset_dials();
    }
  }
}

}  // namespace
}  // namespace breakeven::testing

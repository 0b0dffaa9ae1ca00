// Where resident matrices send a call, and what becomes of them when the device fails.
#include "tests/api/fast_device.hpp"
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

class ResidentRouting : public SimulatorTest {
 protected:
  static constexpr Index n = 100;

  /// A gemm takes 2 ms on the host, next to nothing on the device, and 16 ms to move a matrix.
  Context slow_link_context() {
    Profile profile = fast_device_profile(0);
    DeviceProfile& device = profile.devices[0];
    const Curve link = invented_curve(2e-6, 5e6);
    device.link = {{link, link, link}, {link, link, link}, link, link, 4e-6};
    device.calls["dgemm"].clear();
    for (const double size : {4, 32, 256, 2048}) {
      device.calls["dgemm"].push_back({2 * size * size * size, 1e-5 + 24 * size * size / 5e6, 0});
    }
    profile.save(folder_.path() / "profile.json");
    return Context({.profile = folder_.path(),
                    .reproducible = true,
                    .backend = BREAKEVEN_SIMULATED_BACKEND,
                    .calibrate = Calibrate::never});
  }

  TemporaryFolder folder_;
  TestMatrix<double> ones_{Dense(n, n, 1)};
};

TEST_F(ResidentRouting, AMatrixMovesOnceItsUsesWouldHavePaidForThat) {
  Context ctx = slow_link_context();
  TestMatrix<double> plain(Dense(n, n));
  const Resident<double> a = Resident<double>::copy_of(ones_.view());
  Resident<double> c(n, n);
  std::string sides;
  for (int call = 0; call < 16; ++call) {
    EXPECT_EQ(gemm(ctx, 1, ones_.view(), ones_.view(), 0, plain.view()).side, Side::cpu);
    sides += gemm(ctx, 1, a, a, 0, c).side == Side::gpu ? 'g' : 'c';
  }
  EXPECT_TRUE(sides.starts_with("cccc") && sides.ends_with("gggg") &&
              sides.find("gc") == std::string::npos)
      << sides;
  // Even a tiny call goes where its input is.
  EXPECT_EQ(
      gemm(ctx, 1, c.block(0, 0, 2, 2), a.block(0, 0, 2, 2), 0, plain.view().block(0, 0, 2, 2))
          .side,
      Side::gpu);
  Resident<double> other(n, n);
  EXPECT_EQ(syrk(ctx, 1, c, 0, other).reason, Reason::resident);
}

TEST_F(ResidentRouting, AMatrixThatIsRewrittenForEachUseStaysOnTheHost) {
  Context ctx = slow_link_context();
  Resident<double> a = Resident<double>::copy_of(ones_.view());
  Resident<double> c(n, n);
  for (int call = 0; call < 30; ++call) {
    a.write()(0, 0) = call;
    EXPECT_EQ(gemm(ctx, 1, a, a, 0, c).side, Side::cpu);
  }
}

TEST_F(ResidentRouting, LosingTheOnlyCopyIsAnErrorUntilItIsWrittenAgain) {
  Context ctx(forced_options());
  Resident<double> lost(n, n);
  Resident<double> kept(n, n, {.write_through = true});
  Resident<double> derived = Resident<double>::copy_of(ones_.view());
  gemm(ctx, 1, ones_.view(), ones_.view(), 0, lost);
  gemm(ctx, 1, ones_.view(), ones_.view(), 0, kept);
  const Lu lu(ctx, TestMatrix<double>(2.0 * identity(n)).view());
  fail_after(0, true);
  EXPECT_THROW(static_cast<void>(lost.read()), DataLost);
  EXPECT_THROW(gemm(ctx, 1, lost, kept, 1, derived), DataLost);
  EXPECT_THROW(static_cast<void>(derived.read()), DataLost);
  lu.solve_in_place(kept);
  EXPECT_EQ(kept.read()(1, 2), n / 2);
  gemm(ctx, 1, ones_.view(), ones_.view(), 0, lost);
  EXPECT_EQ(lost.read()(1, 2), n);
}

TEST_F(ResidentRouting, ALossReachesTheOutputsOfEveryKindOfCall) {
  Context ctx(forced_options());
  Resident<double> lost(n, n);
  gemm(ctx, 1, ones_.view(), ones_.view(), 0, lost);
  fail_after(0, true);
  const std::array<std::function<void(MatrixView<double>)>, 4> writers{
      [&](auto out) { copy(ctx, lost.transposed(), out); },
      [&](auto out) { least_squares(ctx, ones_.view(), lost, out); },
      [&](auto out) { qr(ctx, lost.transposed(), out); },
      [&](auto out) {
        Resident<double> between(n, n);
        const Future first = gemm_async(ctx, 1, lost, ones_.view(), 0, between);
        gemm_async(ctx, 1, between, ones_.view(), 0, out).get();
      }};
  for (const auto& write : writers) {
    Resident<double> out = Resident<double>::copy_of(ones_.view());
    EXPECT_THROW(gemm(ctx, 1, lost, lost, 0, out.block(0, 0, 1, 1)), InvalidArgument);
    EXPECT_EQ(out.read()(0, 0), 1);
    EXPECT_THROW(write(out), DataLost);
    EXPECT_THROW(static_cast<void>(out.read()), DataLost);
  }
}

TEST_F(ResidentRouting, OneFailureLosesNothingOfAMatrixWhoseOtherBlocksAreTheInputs) {
  Context ctx(forced_options());
  for (std::int64_t skipped = 0, left = -1; left < 0; ++skipped) {
    Resident<double> a(4, 4);
    gemm(ctx, 1, ones_.view().block(0, 0, 4, 1), ones_.view().block(0, 0, 1, 4), 0, a);
    fail_after(skipped, false);
    gemm(ctx, 1, a.block(0, 0, 2, 2), a.block(2, 0, 2, 2), 0, a.block(0, 2, 2, 2));
    left = dials().fail_at.exchange(-1) - dials().calls;
    EXPECT_EQ(a.read()(1, 3) + a.read()(3, 3), 3) << skipped;
  }
}

/// Fails each device call in turn. A check fails the test by itself if it gets a wrong result.
int losses_in_sweep(Check check, Home home, bool for_good) {
  int losses = 0;
  Options options = forced_options();
  options.pinned_memory = {.bytes = std::size_t{256} << 10};
  options.tile = 2;
  for (std::int64_t skipped = 0;; ++skipped) {
    Context ctx(options);
    EXPECT_TRUE(ctx.start_device());
    const Layout layout{.home = home, .context = &ctx};
    SCOPED_TRACE(::testing::Message() << "device call " << skipped << " fails");
    fail_after(skipped, for_good);
    try {
      check(ctx, {.m = 3, .n = 3, .k = 2, .a = layout, .c = layout});
    } catch (const DataLost&) {
      ++losses;
    }
    if (dials().fail_at.exchange(-1) >= dials().calls || ::testing::Test::HasFailure()) {
      return losses;
    }
  }
}

TEST_F(ResidentRouting, AnyFailureGivesTheRightResultOrSaysThatItIsLost) {
  for (const Check check : {check_gemm, check_trsm, check_gesv}) {
    EXPECT_EQ(losses_in_sweep(check, Home::written_through, true), 0);
    EXPECT_EQ(losses_in_sweep(check, Home::resident, false), 0);
    EXPECT_GT(losses_in_sweep(check, Home::device_only, true), 0);
  }
}

}  // namespace
}  // namespace breakeven::testing

// Several devices in one process: on CUDA, one card that is opened twice.
#include "tests/api/fast_device.hpp"
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <thread>

namespace breakeven::testing {
namespace {

class TwoDevices : public DeviceTest {
 protected:
  static Context& context() {
    static auto* const context = [] {
      Options options = tiny_options();
      options.devices = {0, 0};
      return new Context(options);
    }();
    return *context;
  }
};

TEST_F(TwoDevices, AForcedSplitIsRightInEveryShapeAndView) {
  const Cases cases = Cases({.split = true})
                          .each_type()
                          .each(&Case::m, {2, 50})
                          .each_view(&Case::a)
                          .each_order(&Case::b)
                          .each_order(&Case::c);
  for (const Case& given : cases) {
    SCOPED_TRACE(given);
    const Decision decision = check_gemm(context(), given);
    EXPECT_TRUE(decision.side == Side::split && !decision.redone()) << decision;
  }
  EXPECT_EQ(context().report().other_devices.size(), 1U);
}

TEST_F(TwoDevices, ReadersOnBothShareOneResidentMatrix) {
  const TestMatrix<double> ones(Dense(40, 40, 1));
  const auto shared = Resident<double>::copy_of(ones.view());
  const auto read_often = [&](Context& ctx) {
    for (int round = 0; round < 30; ++round) {
      TestMatrix<double> c(Dense(40, 40));
      EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx, 1, shared, shared, 0, c.view())));
      EXPECT_TRUE(c.holds(Dense(40, 40, 40), 0));
    }
  };
  const std::jthread other(read_often, std::ref(forced_context()));
  read_often(context());
}

TEST_F(TwoDevices, IndependentCallsAndResidentMatricesAreRight) {
  ASSERT_TRUE(context().start_device());
  const Dense a0 = random_matrix<double>(40, 40, 1);
  const TestMatrix<double> a(a0);
  std::vector<Resident<double>> squares;
  std::vector<Future> futures;
  squares.reserve(16);
  futures.reserve(16);
  for (int i = 0; i < 16; ++i) {
    futures.push_back(
        gemm_async(context(), 1, a.view(), a.view(), 0, squares.emplace_back(40, 40)));
  }
  Resident<double> sum(40, 40);
  const TestMatrix<double> unit(identity(40));
  for (int i = 0; i < 16; ++i) {
    EXPECT_TRUE(ran_on(Mode::gpu, futures[i].get()));
    EXPECT_TRUE(ran_on(Mode::gpu, gemm(context(), 1, squares[i], unit.view(), 1, sum)));
  }
  EXPECT_TRUE(is_close<double>(Dense::of(sum.read()), 16.0 * (a0 * a0), 1e3));
}

/// The profile gives the host 1 GFLOP/s, and the two devices 1 and 3.
class UnequalDevices : public SimulatorTest {
 protected:
  void SetUp() override {
    Profile profile = fast_device_profile(0);
    SimulatorTest::SetUp();
    for (Curves* curves : {&profile.hosts[0].blas, &profile.devices[0].calls}) {
      std::erase_if(*curves, [](const auto& curve) { return curve.first.starts_with("dgemm/"); });
    }
    profile.devices.push_back(profile.devices[0]);
    profile.devices[1].name = "Simulated device 1";
    for (const int i : {0, 1}) {
      profile.devices[i].kernels["dgemm"] = profile.devices[i].calls["dgemm"] =
          invented_curve(1e-5, (1 + 2 * i) * 1e9);
      dials().seconds_per_flop.at(i) = 1e-9 / (1 + 2 * i);
    }
    profile.save(folder_.path() / "profile.json");
    dials().device_count = 2;
    ctx_.emplace(Options{.profile = folder_.path(),
                         .backend = BREAKEVEN_SIMULATED_BACKEND,
                         .calibrate = Calibrate::never});
    ASSERT_TRUE(ctx_->start_device());
    dials().flops_done[0] = dials().flops_done[1] = 0;
  }

  TemporaryFolder folder_;
  std::optional<Context> ctx_;
};

TEST_F(UnequalDevices, AGemmIsSharedInProportionToTheirSpeeds) {
  const Decision decision = large_gemm(*ctx_, 300);
  EXPECT_TRUE(decision.side == Side::split && decision.reason == Reason::faster) << decision;
  const double whole = 2.0 * 300 * 300 * 300;
  EXPECT_NEAR(dials().flops_done[0] / whole, 0.2, 0.05);
  EXPECT_NEAR(dials().flops_done[1] / whole, 0.6, 0.05);
}

TEST_F(UnequalDevices, ASplitThatMeasuresSlowerIsGivenUp) {
  dials().seconds_per_flop[0] = 5e-8;
  const Decision first = large_gemm(*ctx_, 300);
  EXPECT_EQ(first.side, Side::split);
  // A second split takes five times as long as the whole call. Only on a machine so busy that the
  // whole calls were as slow may there be a third.
  Seconds best_whole = Seconds::max();
  Seconds best_split = first.measured;
  for (int call = 0, splits = 1; call < 8; ++call) {
    const Decision decision = large_gemm(*ctx_, 300);
    if (decision.side == Side::split && ++splits > 2) {
      EXPECT_LT(best_split.count() / 1.25, best_whole.count());
    }
    Seconds& best = decision.side == Side::split ? best_split : best_whole;
    best = std::min(best, decision.measured);
  }
}

TEST_F(UnequalDevices, IndependentCallsGoMostlyToTheFasterOne) {
  const TestMatrix<double> a(Dense(200, 200, 1));
  std::vector<TestMatrix<double>> results(24, a);
  std::vector<Future> futures;
  futures.reserve(results.size());
  for (TestMatrix<double>& c : results) {
    futures.push_back(gemm_async(*ctx_, 1, a.view(), a.view(), 0, c.view(), {Mode::gpu}));
  }
  futures.clear();
  EXPECT_GT(dials().flops_done[0], 0);
  EXPECT_GT(dials().flops_done[1], dials().flops_done[0]);
  EXPECT_TRUE(results.back().holds(Dense(200, 200, 200), 0));
}

TEST_F(UnequalDevices, OneFailingInMidCallLeavesItsShareToTheHostAndLaterCallsToTheOther) {
  Options options = ctx_->options();
  options.tile = 4;
  options.chunk = 256;
  options.pinned_memory = {.bytes = std::size_t{256} << 10};
  for (const int failing : {0, 1}) {
    dials().failing_device = failing;
    for (std::int64_t skipped = 0; skipped < 60; skipped += 7) {
      Context ctx(options);
      ASSERT_TRUE(ctx.start_device());
      fail_after(skipped, true);
      const Decision decision = check_gemm(ctx, {.m = 30, .n = 90, .split = true});
      EXPECT_TRUE(decision.side == Side::split && decision.redo == Redo::device_failure)
          << decision;
      EXPECT_TRUE(ran_on(Mode::gpu, check_solve(ctx, {})));
      EXPECT_EQ(ctx.report().unused.size(), 1U);
    }
  }
}

TEST_F(UnequalDevices, EachModelIsCalibrated) {
  ctx_->calibrate({.routines = {"sgemv"}, .only_missing = true});
  const Report report = ctx_->report();
  EXPECT_TRUE(report.device.value().calls.contains("sgemv"));
  EXPECT_TRUE(report.other_devices.at(0).calls.contains("sgemv"));
}

}  // namespace
}  // namespace breakeven::testing

// Routing by a saved profile, in which the simulated device is far faster than the host.
#include "tests/api/fast_device.hpp"
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

#include <thread>

namespace breakeven::testing {
namespace {

class Routing : public SimulatorTest {
 protected:
  TemporaryFolder folder_;
};

TEST_F(Routing, SmallCallsNeverOpenTheDevice) {
  Context ctx(fast_device_options(folder_, 1e-6));
  for (int call = 0; call < 300; ++call) {
    for (const Check check : {check_gemm, check_solve}) {
      const Decision decision = check(ctx, {.m = 4, .n = 4, .k = 4, .mode = Mode::automatic});
      ASSERT_EQ(decision.side, Side::cpu);
      ASSERT_EQ(decision.reason, Reason::faster);
    }
  }
  EXPECT_TRUE(ctx.report().device);
  EXPECT_EQ(dials().calls, 0);
}

TEST_F(Routing, ACallThatRepaysTheStartUpWaitsForIt) {
  Context ctx(fast_device_options(folder_, 1e-3));
  const Decision decision = large_gemm(ctx);
  EXPECT_TRUE(ran_on(Mode::gpu, decision));
  EXPECT_EQ(decision.reason, Reason::faster);
  EXPECT_LT(decision.predicted_gpu.value(), decision.predicted_cpu.value());
  EXPECT_TRUE(mentions(text_of(decision), {"gpu in ", "faster", "(cpu "}));
}

TEST_F(Routing, ACallThatDoesNotRepayItStaysUntilTheDeviceHasStarted) {
  Context ctx(fast_device_options(folder_, 1000));
  const Decision decision = large_gemm(ctx);
  EXPECT_EQ(decision.side, Side::cpu);
  EXPECT_EQ(decision.reason, Reason::start_up);
  EXPECT_EQ(dials().opened_devices, 0);
  ASSERT_TRUE(ctx.start_device());
  EXPECT_TRUE(ran_on(Mode::gpu, large_gemm(ctx)));
}

TEST_F(Routing, SavingsPassedUpStartTheDeviceInTheBackground) {
  Context ctx(fast_device_options(folder_, 0.05));
  EXPECT_EQ(large_gemm(ctx).reason, Reason::start_up);
  for (int call = 0; call < 100000 && !ctx.device_started(); ++call) {
    large_gemm(ctx);
  }
  EXPECT_TRUE(ctx.device_started());
  EXPECT_EQ(dials().opened_devices, 1);
}

TEST_F(Routing, ADeviceThatIsSlowerThanItsProfileLosesWork) {
  Context ctx(fast_device_options(folder_, 1e-3));
  ASSERT_TRUE(ctx.start_device());
  dials().longest_delay_us = 200000;
  Side side = Side::gpu;
  for (int call = 0; call < 100 && side != Side::cpu; ++call) {
    side = large_gemm(ctx).side;
  }
  EXPECT_EQ(side, Side::cpu);
}

TEST_F(Routing, ReproducibleRoutesIgnoreTiming) {
  Options options = fast_device_options(folder_, 1000);
  options.reproducible = true;
  Context ctx(options);
  const Decision first = large_gemm(ctx);
  for (int call = 0; call < 20; ++call) {
    const Decision next = large_gemm(ctx);
    EXPECT_TRUE(ran_on(Mode::gpu, next));
    EXPECT_EQ(next.predicted_gpu, first.predicted_gpu);
  }
}

TEST_F(Routing, ARoutineWithNoModelRunsOnTheHost) {
  Context ctx(fast_device_options(folder_, 1e-6));
  const Decision decision = check_herk(ctx, {.type = Type::z, .mode = Mode::automatic});
  EXPECT_EQ(decision.side, Side::cpu);
  EXPECT_EQ(decision.reason, Reason::not_calibrated);
  EXPECT_FALSE(decision.predicted_gpu);
}

TEST_F(Routing, APlainWinNeedsNoCurveAndIsFirstCheckedAgainstTheHost) {
  for (const bool is_wrong : {false, true}) {
    Options options = fast_device_options(folder_, 1e-6);
    Profile profile = Profile::load(options.profile);
    profile.devices.at(0).calls.erase("dgemm");
    profile.save(options.profile);
    options.calibrate = Calibrate::on_demand;
    Context ctx(options);
    ASSERT_TRUE(ctx.start_device());
    dials().wrong_results = is_wrong;
    // The host's invented rate is far below that of the simulated device's real one.
    EXPECT_EQ(large_gemm(ctx, 700).reason, is_wrong ? Reason::no_device : Reason::estimated);
    const DeviceProfile saved = Profile::load(options.profile).devices.at(0);
    EXPECT_FALSE(saved.calls.contains("dgemm"));
    EXPECT_EQ(saved.failure,
              is_wrong ? "checking dgemm failed: its dgemm differs from the host's" : "");
  }
}

TEST_F(Routing, ADeviceThatFailedOnceIsCheckedAgainWhateverCurvesItHad) {
  Options options = fast_device_options(folder_, 1e-6);
  Profile profile = Profile::load(options.profile);
  profile.devices.at(0).failure = "its dgemm differs from the host's";
  profile.save(options.profile);
  options.calibrate = Calibrate::on_demand;
  Context ctx(options);
  ASSERT_TRUE(ctx.start_device());
  dials().wrong_results = true;
  for (int call = 0; call < 3; ++call) {
    EXPECT_EQ(large_gemm(ctx, 700).side, Side::cpu);
  }
  EXPECT_FALSE(ctx.report().device);
}

TEST_F(Routing, StartNowOpensTheDeviceWithNoCall) {
  Options options = fast_device_options(folder_, 1000);
  options.start = Start::now;
  const Context ctx(options);
  for (int waited = 0; waited < 30000 && !ctx.device_started(); ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_TRUE(ctx.device_started());
}

TEST_F(Routing, CpuModeNeverStartsTheDevice) {
  Options options = fast_device_options(folder_, 1e-6);
  options.mode = Mode::cpu;
  Context ctx(options);
  EXPECT_EQ(large_gemm(ctx).reason, Reason::forced);
  EXPECT_FALSE(ctx.start_device());
  EXPECT_TRUE(mentions(text_of(ctx.report()), {"BREAKEVEN_MODE is cpu"}));
  EXPECT_EQ(dials().calls, 0);
}

TEST_F(Routing, OneRoutineCanBeTurnedOff) {
  Options options = fast_device_options(folder_, 1e-6);
  options.routines = "-dgemm";
  Context ctx(options);
  EXPECT_EQ(large_gemm(ctx).reason, Reason::turned_off);
  EXPECT_EQ(check_gemm(ctx, {}).side, Side::cpu);
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {.type = Type::s})));
}

TEST_F(Routing, AProfileWhoseDeviceIsGoneStillGivesRightResults) {
  Context ctx(fast_device_options(folder_, 1e-6));
  dials().device_count = 0;
  const Decision decision = large_gemm(ctx);
  EXPECT_TRUE(ran_on(Mode::cpu, decision));
  EXPECT_EQ(decision.reason, Reason::no_device);
  EXPECT_FALSE(ctx.report().device);
}

TEST_F(Routing, TheSavedProfileGivesTheSameReportElsewhere) {
  const Options options = fast_device_options(folder_, 1);
  const Report here = Context(options).report();
  const Report elsewhere = Report::of(Profile::load(options.profile));
  EXPECT_EQ(elsewhere.host, here.host);
  EXPECT_EQ(elsewhere.device, here.device);
}

}  // namespace
}  // namespace breakeven::testing

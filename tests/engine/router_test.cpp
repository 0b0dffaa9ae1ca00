// The router on invented time. The calls are real, but each is said to take what the test chooses.
#include "engine/router.hpp"

#include "calibration/problem.hpp"
#include "tests/api/fast_device.hpp"
#include "tests/api/scoped_variable.hpp"
#include "tests/support/dials.hpp"

namespace breakeven::testing {
namespace {

std::atomic<double>& now() {
  static std::atomic<double> seconds = 0;
  return seconds;
}

/// By the profile, this takes the host 16 ms and the device some microseconds.
constexpr Call product{.m = 200, .n = 200, .k = 200};

struct Times {
  double cpu = 0.016;
  double gpu = 25e-6;
};

/// One run of a program. Runs that name the same profile share their history.
class Program {
 public:
  explicit Program(const Options& options) : engine_(options, [] { return now().load(); }) {}

  Decision call(Times times = {}, const Call& shape = product) {
    const calibration::Problem problem(shape, 1);
    const auto taking = [](double seconds) {
      return [seconds]() -> Index {
        now() += seconds;
        return 0;
      };
    };
    const auto on_host = taking(times.cpu);
    const auto on_device = taking(times.gpu);
    return router
        .run(problem.call(), {.own_call = OwnCall::of(on_host), .prepare = OwnCall::of(on_device)})
        .decision;
  }

  /// Returns how many of them ran on the device.
  int repeat(int count, Times times = {}) {
    int on_device = 0;
    for (int i = 0; i < count; ++i) {
      on_device += call(times).side == Side::gpu ? 1 : 0;
    }
    return on_device;
  }

  [[nodiscard]] bool has_begun_start() { return engine_.fleet.state() != DeviceState::stopped; }
  void start() { engine_.fleet.start_all(); }

 private:
  engine::Engine engine_;

 public:
  engine::Router router{engine_, {host::Blas::system(), nullptr, engine_.threads}, Mode::automatic};
};

class RouterOnInventedTime : public ::testing::Test {
 protected:
  TemporaryFolder folder_;
};

TEST_F(RouterOnInventedTime, PlanningAloneChangesNothing) {
  Program program(fast_device_options(folder_, 0.05));
  const Decision first = program.router.predict(product, Mode::automatic);
  EXPECT_EQ(first.reason, Reason::start_up);
  for (int i = 0; i < 1000; ++i) {
    const Decision next = program.router.predict(product, Mode::automatic);
    ASSERT_EQ(next.reason, first.reason);
    ASSERT_EQ(next.predicted_cpu, first.predicted_cpu);
  }
  EXPECT_FALSE(program.has_begun_start());
}

TEST_F(RouterOnInventedTime, TheCallThatCompletesEightyMillisecondsAsksForAServer) {
  const ScopedVariable own_servers("XDG_RUNTIME_DIR", folder_.path());
  Options options = fast_device_options(folder_, 1000);
  options.server = true;
  options.idle_seconds = 0;
  Program program(options);
  EXPECT_EQ(program.repeat(4, {.cpu = 0.015}), 0);
  EXPECT_FALSE(program.has_begun_start());
  program.repeat(2, {.cpu = 0.015});
  EXPECT_TRUE(program.has_begun_start());
}

TEST_F(RouterOnInventedTime, InProcessTheCallWhoseGainCompletesTheStartsCostMakesIt) {
  Program program(fast_device_options(folder_, 0.2));
  EXPECT_EQ(program.repeat(12), 0);
  EXPECT_FALSE(program.has_begun_start());
  EXPECT_EQ(program.repeat(2), 2);
}

TEST_F(RouterOnInventedTime, AHostThatIsFasterThanItsProfileStartsNothing) {
  Program program(fast_device_options(folder_, 1000));
  EXPECT_EQ(program.repeat(200, {.cpu = 1e-6}), 0);
  EXPECT_FALSE(program.has_begun_start());
}

TEST_F(RouterOnInventedTime, AHostThatProvesSlowMakesACallWaitForTheStart) {
  Program program(fast_device_options(folder_, 1000));
  program.repeat(2, {.cpu = 2000});
  EXPECT_EQ(program.call({.cpu = 2000}).side, Side::gpu);
}

TEST_F(RouterOnInventedTime, ABusyDeviceLosesItsCallsAndGetsThemBack) {
  Program program(fast_device_options(folder_, 1000));
  program.start();
  EXPECT_EQ(program.repeat(5), 5);
  EXPECT_EQ(program.repeat(10, {.gpu = 0.03}), 3);
  program.repeat(60);
  EXPECT_EQ(program.repeat(5), 5);
}

TEST_F(RouterOnInventedTime, ADeviceThatWasBusyInOneRunGetsTheCallsBackInALaterOne) {
  const Options options = fast_device_options(folder_, 1000);
  const auto run = [&](int count, Times times) {
    Program program(options);
    program.start();
    return program.repeat(count, times);
  };
  EXPECT_EQ(run(10, {.gpu = 10}), 2);
  // The second chance comes after two seconds on the host, which is 125 calls.
  EXPECT_EQ(run(100, {}), 0);
  EXPECT_GT(run(100, {}), 75);
}

TEST_F(RouterOnInventedTime, OneShortCallThatWasHeldUpStartsNothing) {
  reset_dials();
  Program program({.profile = folder_.path(), .backend = BREAKEVEN_SIMULATED_BACKEND});
  const Call factorization = square_call({Routine::getrf, ScalarType::d}, 128);
  EXPECT_EQ(program.call({.cpu = 5}, factorization).reason, Reason::estimated);
  for (int i = 0; i < 100; ++i) {
    program.call({.cpu = 100e-6}, factorization);
  }
  EXPECT_FALSE(program.has_begun_start());
}

TEST_F(RouterOnInventedTime, ADecisionReportsTheClocksTime) {
  Program program(fast_device_options(folder_, 1000));
  EXPECT_NEAR(program.call({.cpu = 0.25}).measured.count(), 0.25, 1e-9);
}

}  // namespace
}  // namespace breakeven::testing

// Contexts that take their options from the environment share one engine.
#include "tests/api/scoped_variable.hpp"
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

class SharedEngine : public SimulatorTest {
 protected:
  ScopedVariable backend_{"BREAKEVEN_BACKEND", BREAKEVEN_SIMULATED_BACKEND};
  ScopedVariable calibrate_{"BREAKEVEN_CALIBRATE", "never"};
};

TEST_F(SharedEngine, OpensItsDeviceOnceUnlessTheVariablesChange) {
  Context first;
  ASSERT_TRUE(first.start_device());
  EXPECT_TRUE(Context().device_started());
  EXPECT_FALSE(Context(first.options()).device_started());
  const ScopedVariable budget("BREAKEVEN_DEVICE_MEMORY", "1G");
  EXPECT_FALSE(Context().device_started());
  EXPECT_EQ(dials().opened_devices, 1);
}

TEST_F(SharedEngine, IsMadeAnewOnceItHasLostItsDevice) {
  Context first;
  ASSERT_TRUE(first.start_device());
  dials().is_reset = true;
  Context second;
  dials().is_reset = false;
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(second, {})));
  EXPECT_EQ(check_gemm(first, {}).reason, Reason::no_device);
}

TEST_F(SharedEngine, AProgressCallbackMayMakeAContextOnIt) {
  const TemporaryFolder folder;
  const ScopedVariable profile("BREAKEVEN_PROFILE", folder.path().c_str());
  Context ctx;
  int steps = 0;
  const auto calibrate_again = [&](std::string_view /*step*/, double /*done*/) {
    Context().calibrate({.only_missing = true});
    ++steps;
  };
  ctx.calibrate({.routines = {"sgemm"}, .progress = calibrate_again});
  EXPECT_GT(steps, 1);
  EXPECT_TRUE(ctx.report().host.blas.contains("sgemm"));
}

}  // namespace
}  // namespace breakeven::testing

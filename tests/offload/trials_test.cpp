// The trials that methods stand on libraries that we have not tested.
#include "offload/trials.hpp"

#include "api/context_access.hpp"
#include "calibration/problem.hpp"
#include "offload/offload.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

using detail::ContextAccess;

class Trials : public DeviceTest {
 protected:
  void TearDown() override { reset_dials(); }
};

TEST_F(Trials, ArePassedByTheLibrariesThatAreInstalled) {
  dials().emulation_gain = 1;
  ASSERT_TRUE(forced_context().start_device());
  const auto device = ContextAccess::engine(forced_context()).fleet.leader().started();
  const host::Executor host =
      ContextAccess::router(forced_context()).host().preferring(Provider::blas);
  const auto run = [&](const Call& call) {
    const offload::Outcome outcome = offload::run(*device, call, {}, host);
    return outcome.side == Side::gpu && outcome.method == call.method;
  };
  for (const auto& [name, method] : {std::pair{"dgemm", Method::emulated},
                                     {"zgemm", Method::emulated},
                                     {"chesv", Method::bunch_kaufman_hermitian},
                                     {"zhesv", Method::bunch_kaufman_hermitian}}) {
    const Call call = with_method(find_family(name).call(), method);
    EXPECT_EQ(offload::passes_trial(method, call.scalar, run), offload::has_kernels(*device, call))
        << name;
  }
}

using SimulatedTrials = SimulatorTest;

TEST_F(SimulatedTrials, AHermitianFactorizationThatIsOffStaysOnTheHost) {
  for (const double error : {0.0, 1e-8}) {
    dials().untested_error = error;
    Context ctx({.profile = forced_options().profile, .backend = BREAKEVEN_SIMULATED_BACKEND});
    const auto run = [&](Mode mode, const calibration::Problem& problem) {
      return ContextAccess::router(ctx).run(problem.call(), {.mode = mode}).decision;
    };
    for (int call = 0; call < 2; ++call) {
      const calibration::Problem ours(square_call(find_family("zhesv"), 40), 1);
      const calibration::Problem hosts(square_call(find_family("zhesv"), 40), 1);
      EXPECT_EQ(run(Mode::gpu, ours).side, error == 0 ? Side::gpu : Side::cpu);
      run(Mode::cpu, hosts);
      EXPECT_TRUE(ours.agrees_with(hosts));
    }
  }
}

}  // namespace
}  // namespace breakeven::testing

// A side whose result differs from the host BLAS's is given up, so the problems that calibration
// compares must be ones on which right answers agree.
#include "calibration/probes.hpp"

#include "api/context_access.hpp"
#include "calibration/problem.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

using detail::ContextAccess;

constexpr calibration::Effort least{.box_seconds = 0, .repetitions = 1};

const engine::HostSide& host_side() { return ContextAccess::router(forced_context()).host(); }

TEST(Probes, AcceptEigenForEveryFamilyThatItHas) {
  const host::Executor eigen = host_side().only(Provider::eigen);
  const host::Executor reference = host_side().preferring(Provider::blas);
  for (const Family family : all_families()) {
    EXPECT_EQ(calibration::probe_host(eigen, reference, family, least).empty(),
              !eigen.supports(square_call(family, 1)))
        << family.name();
  }
}

TEST(Probes, CanKeepAMatrixFarFromSingular) {
  using calibration::Problem;
  constexpr Index n = 512;
  const auto condition_number = [](Problem::Conditioning conditioning) {
    const Problem problem(square_call(find_family("sgesdd_values"), n), 1, conditioning);
    host_side().preferring(Provider::blas).run(problem.call());
    const auto* values = problem.call().values.as<float>();
    return values[0] / values[n - 1];
  };
  EXPECT_GT(condition_number(Problem::Conditioning::plain), 1e4);
  const float good = condition_number(Problem::Conditioning::good);
  EXPECT_TRUE(good > 10 && good < 300) << good;
}

using DeviceProbes = DeviceTest;

TEST_F(DeviceProbes, AcceptEveryFamily) {
  ASSERT_TRUE(forced_context().start_device());
  const auto device = ContextAccess::engine(forced_context()).fleet.leader().started();
  const host::Executor reference = host_side().preferring(Provider::blas);
  for (const Family family : all_families()) {
    EXPECT_NO_THROW(calibration::probe_device(*device, reference, family, least, {}))
        << family.name();
  }
}

}  // namespace
}  // namespace breakeven::testing

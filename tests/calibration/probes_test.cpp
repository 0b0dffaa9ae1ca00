// A side whose result differs from the host BLAS's is given up, so the problems that calibration
// compares must be ones on which right answers agree.
#include "calibration/probes.hpp"

#include "api/context_access.hpp"
#include "calibration/problem.hpp"
#include "policy/shapes.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

using detail::ContextAccess;

constexpr calibration::Effort least{.box_seconds = 0, .repetitions = 1};

const engine::HostSide& host_side() { return ContextAccess::router(forced_context()).host(); }

void expect_measured(const Curve& curve) {
  EXPECT_FALSE(curve.empty());
  for (const Sample& sample : curve) {
    EXPECT_TRUE(sample.work > 0 && sample.seconds > 0) << sample.work << " in " << sample.seconds;
  }
}

TEST(Probes, AcceptEigenForEveryFamilyThatItHas) {
  const host::Executor eigen = host_side().only(Provider::eigen);
  const host::Executor reference = host_side().preferring(Provider::blas);
  int measured = 0;
  for (const Family family : all_families()) {
    SCOPED_TRACE(family.name());
    const Curve curve = calibration::probe_host(eigen, reference, family, least);
    if (eigen.supports(square_call(family, 1))) {
      expect_measured(curve);
      ++measured;
    } else {
      EXPECT_TRUE(curve.empty());
    }
  }
  // gemm, both factorizations and their solves, the eight routines that are made of those, and the
  // norms and real distances, which need no library.
  EXPECT_EQ(measured, 4 * (5 + 8 + 1) + 2);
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

TEST_F(DeviceProbes, MeasureEveryShapeAndMethodOfEveryFamily) {
  ASSERT_TRUE(forced_context().start_device());
  const auto device = ContextAccess::engine(forced_context()).fleet.leader().started();
  const host::Executor reference = host_side().preferring(Provider::blas);
  for (const Family family : all_families()) {
    SCOPED_TRACE(family.name());
    const RoutineSpec& spec = describe(family.routine);
    if (spec.has(Trait::linpack) ||
        (may_lack_kernel(family.call()) && !offload::has_kernels(*device, family.call()))) {
      continue;
    }
    calibration::DeviceCurves curves;
    ASSERT_NO_THROW(curves = calibration::probe_device(*device, reference, family, least, {}));
    const auto& [kernels, calls] = curves;
    expect_measured(kernels);
    std::vector<std::string> names{family.name()};
    for (const Shape shape : shapes_of(family)) {
      names.push_back(curve_name(family, shape));
    }
    for (const Method method : describe(family.routine).methods) {
      // Emulation is measured on gemm alone, by probe_emulation().
      if (rival_of(method) && method != Method::emulated) {
        names.push_back(curve_name(family, method));
      }
    }
    ASSERT_EQ(calls.size(), names.size());
    for (const std::string& name : names) {
      expect_measured(calls.at(name));
    }
  }
}

}  // namespace
}  // namespace breakeven::testing

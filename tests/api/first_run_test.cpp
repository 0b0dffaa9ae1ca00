// A program's first and second runs on a machine, with a real calibration between them.
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <cfenv>

namespace breakeven::testing {
namespace {

/// Turns the exceptions that numerical programs trap into SIGFPE, where the processor can.
class Traps {
 public:
  Traps() {
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    enabled_ = fegetexcept();
  }
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;

  ~Traps() {
    EXPECT_EQ(fegetexcept(), enabled_);
    fedisableexcept(FE_ALL_EXCEPT);
  }

 private:
  int enabled_ = 0;
};

void expect_measured(const Curve& curve, std::string_view name) {
  EXPECT_FALSE(curve.empty()) << name;
  for (const Sample& sample : curve) {
    EXPECT_TRUE(sample.work > 0 && sample.seconds > 0 && sample.spread >= 0) << name;
  }
}

void expect_all_rates(const Report& report) {
  ASSERT_TRUE(report.device) << report;
  const DeviceProfile& device = *report.device;
  EXPECT_EQ(device.simulated, !tests_cuda());
  EXPECT_GT(device.start_up_seconds, 0);
  EXPECT_GT(device.link.round_trip_seconds, 0);
  for (const char* routine : {"dgemm", "sgemm", "dsolve_lu", "dsolve_cholesky"}) {
    for (const Curves* curves : {&report.host.blas, &device.kernels, &device.calls}) {
      ASSERT_TRUE(curves->contains(routine)) << routine;
      expect_measured(curves->at(routine), routine);
    }
  }
  for (const Bandwidth* way : {&device.link.upload, &device.link.download}) {
    expect_measured(way->pinned, "pinned");
    expect_measured(way->staged, "staged");
    expect_measured(way->pageable, "pageable");
  }
  expect_measured(device.link.pinned_duplex, "pinned duplex");
  expect_measured(device.link.staged_duplex, "staged duplex");
  EXPECT_EQ(report.crossovers().size(), 4U);
  EXPECT_LE(std::ranges::count(text_of(report), '\n'), 24) << report;
}

using FirstRun = DeviceTest;

TEST_F(FirstRun, CalibratesUnderTrapsAndTheSecondRunStartsNoDevice) {
  const TemporaryFolder folder;
  const Options options{.profile = folder.path() / "profile.json", .backend = backend_under_test()};
  const Traps traps;

  const Report first = Context(options).report();
  expect_all_rates(first);
  EXPECT_EQ(first.profile_file, options.profile);
  EXPECT_EQ(first.profile_problem, "");

  Context second(options);
  const Report loaded = second.report();
  EXPECT_EQ(loaded.host, first.host);
  EXPECT_EQ(loaded.device, first.device);
  for (const Check check : {check_gemm, check_solve}) {
    const Decision small = check(second, {.m = 4, .n = 4, .k = 4, .mode = Mode::automatic});
    EXPECT_EQ(small.side, Side::cpu) << small;
    EXPECT_TRUE(small.predicted_cpu && small.predicted_gpu);
  }
  EXPECT_TRUE(loaded.explain({"dgemm", 4096, 4096, 4096}).decision.predicted_gpu);
  EXPECT_FALSE(second.device_started());
}

using FloatingPointTraps = DeviceTest;

TEST_F(FloatingPointTraps, OrdinaryCallsRaiseNone) {
  const Traps traps;
  for (const Case& given : Cases().each_type()) {
    for (const Check check : {check_gemm, check_trsm, check_gesv, check_posv}) {
      EXPECT_TRUE(ran_on(Mode::gpu, check(tiny_context(), given)));
    }
  }
}

// Arithmetic on a quiet NaN raises nothing, but comparing one does.
TEST_F(FloatingPointTraps, TheFinitenessCheckRaisesNone) {
  const TestMatrix<double> a(triangular_matrix<double>(21, Triangle::lower, 1));
  TestMatrix<double> b(Dense(21, 5, std::numeric_limits<double>::quiet_NaN()));
  const Traps traps;
  EXPECT_EQ(trmm(tiny_context(), 1, a.view(), b.view()).redo, Redo::non_finite_input);
}

}  // namespace
}  // namespace breakeven::testing

// Which of a profile's entries a Context measures and uses.
#include "tests/api/fast_device.hpp"
#include "tests/api/scoped_variable.hpp"
#include "tests/support/contexts.hpp"

#include <dlfcn.h>

namespace breakeven::testing {
namespace {

class EntryChoice : public SimulatorTest {
 protected:
  [[nodiscard]] Options options(Calibrate calibrate) const {
    return {.profile = folder_.path() / "profile.json",
            .backend = BREAKEVEN_SIMULATED_BACKEND,
            .calibrate = calibrate};
  }

  /// The card whose entry a new Context has, once it has measured any that it lacks.
  [[nodiscard]] std::string card_with(std::optional<std::vector<int>> devices) const {
    Options chosen = options(Calibrate::never);
    chosen.devices = std::move(devices);
    Context ctx(chosen);
    ctx.calibrate({.routines = {"dgemm"}, .only_missing = true});
    return ctx.report().device.value().name;
  }

  TemporaryFolder folder_;
};

TEST_F(EntryChoice, EachOfTwoUnlikeCardsHasItsOwnAndIsKnownWithoutStarting) {
  dials().device_count = 2;
  for (const int expected_openings : {2, 2}) {
    EXPECT_EQ(card_with(std::vector{1}), "Simulated device 1");
    EXPECT_EQ(card_with(std::vector{0}), "Simulated device 0");
    EXPECT_EQ(dials().opened_devices, expected_openings);
  }
}

TEST_F(EntryChoice, AnotherVisibleCardIsNotTakenForTheLastOne) {
  static_cast<void>(card_with({}));
  const ScopedVariable visible("CUDA_VISIBLE_DEVICES", "1");
  for (const int expected_openings : {2, 2}) {
    static_cast<void>(card_with({}));
    EXPECT_EQ(dials().opened_devices, expected_openings);
  }
}

TEST_F(EntryChoice, CurvesAreKeptUnderTheBlassThreadCountOfTheMoment) {
  Context ctx(options(Calibrate::never));
  const int at_start = ctx.report().host.identity.blas_threads;
  void* openblas = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (openblas == nullptr) {
    GTEST_SKIP() << "the BLAS is not OpenBLAS";
  }
  const auto set_threads =
      reinterpret_cast<void (*)(int)>(dlsym(openblas, "openblas_set_num_threads"));
  const int other = at_start == 1 ? 2 : 1;

  set_threads(other);
  ctx.calibrate({.routines = {"dgemm"}});
  EXPECT_TRUE(large_gemm(ctx).predicted_cpu);
  set_threads(at_start);
  EXPECT_FALSE(large_gemm(ctx).predicted_cpu);

  const Profile saved = Profile::load(options(Calibrate::never).profile);
  ASSERT_EQ(saved.hosts.size(), 1U);
  EXPECT_EQ(saved.hosts[0].identity.blas_threads, other);
}

}  // namespace
}  // namespace breakeven::testing

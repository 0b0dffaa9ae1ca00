#include "api/context_access.hpp"
#include "calibration/entries.hpp"
#include "tests/api/fast_device.hpp"
#include "tests/cluster/launched_as.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

/// A machine unlike this one, whose device takes an hour to start.
Profile machine_with(int cores, double host_flops_per_second) {
  HostProfile host{.identity = {.cpu = "Invented", .cores = cores, .blas = "invented"}};
  DeviceProfile device{.signature = "card" + calibration::host_signature(host.identity),
                       .name = "Invented",
                       .memory_bytes = std::size_t{4} << 30,
                       .start_up_seconds = 3600};
  invent_fast_device(host, device);
  host.blas["dsyevd"] = invented_curve(1e-7, host_flops_per_second);
  device.kernels["dsyevd"] = device.kernels["dgemm"];
  device.calls["dsyevd"] = device.calls["dgemm"];
  return {{host}, {device}};
}

Decision eigh_of_order(Context& ctx, Index n) {
  std::vector<double> a(n * n, 0.5);
  std::vector<double> values(n);
  std::vector<double> vectors(n * n);
  for (Index i = 0; i < n; ++i) {
    a[i * n + i] = static_cast<double>(i);
  }
  return eigh(ctx, col_major(a.data(), n, n), std::span(values), col_major(vectors.data(), n, n));
}

class JobWide : public SimulatorTest {
 protected:
  JobWide() { machine_with(64, 1e9).save(options_.profile); }

  [[nodiscard]] Context rank(int local_number, int local_size) const {
    const LaunchedAs launched(local_number, local_size, 8);
    return Context(options_);
  }

  TemporaryFolder folder_;
  // By default, orders this small would keep the host's signs, and so stay there.
  Options options_{.profile = folder_.path() / "profile.json",
                   .backend = BREAKEVEN_SIMULATED_BACKEND,
                   .calibrate = Calibrate::on_demand,
                   .signs = Signs::canonical};
};

TEST_F(JobWide, RoutesIgnoreStartUpAndWhatCallsHaveTaken) {
  Context ctx = rank(0, 2);
  EXPECT_TRUE(ran_on(Mode::cpu, eigh_of_order(ctx, 4)));
  EXPECT_FALSE(ctx.device_started());
  dials().longest_delay_us = 1000;  // Far slower than the profile says.
  const Decision first = eigh_of_order(ctx, 40);
  for (int i = 0; i < 10; ++i) {
    const Decision later = eigh_of_order(ctx, 40);
    EXPECT_TRUE(ran_on(Mode::gpu, later));
    EXPECT_EQ(later.predicted_gpu, first.predicted_gpu);
  }
}

TEST_F(JobWide, RoutesIgnoreARanksOwnCoresAndBudget) {
  options_.device_memory = {.bytes = std::size_t{8} << 20};
  for (const Mode mode : {Mode::automatic, Mode::gpu}) {
    options_.mode = mode;
    for (const int local_size : {1, 8}) {
      Context ctx = rank(0, local_size);
      EXPECT_TRUE(ran_on(Mode::gpu, eigh_of_order(ctx, 40)));
      EXPECT_EQ(eigh_of_order(ctx, 260).reason, Reason::too_large);
    }
  }
  Context alone(options_);
  EXPECT_TRUE(ran_on(Mode::gpu, eigh_of_order(alone, 260)));
}

TEST_F(JobWide, AProfileThatChangesDuringTheJobChangesNoRoute) {
  Context early = rank(0, 2);
  const Decision before = eigh_of_order(early, 40);

  // Another rank calibrates, which puts entries for this machine first.
  Profile profile = Profile::load(options_.profile);
  Profile measured = machine_with(1, 1e15);
  measured.hosts[0].blas.erase("dsyevd");
  calibration::merge(profile, measured);
  profile.save(options_.profile);
  Context late = rank(1, 2);
  EXPECT_EQ(eigh_of_order(late, 40).predicted_cpu, before.predicted_cpu);

  machine_with(64, 1e15).save(options_.profile);
  early.calibrate({.routines = {"dgemm"}, .only_missing = true});
  EXPECT_TRUE(ran_on(Mode::gpu, eigh_of_order(early, 40)));
}

TEST_F(JobWide, TheDeviceMustWinOnEveryMachineInTheFile) {
  for (const bool fast_host_is_newer : {true, false}) {
    Profile profile = machine_with(8, fast_host_is_newer ? 1e9 : 1e15);
    calibration::merge(profile, machine_with(16, fast_host_is_newer ? 1e15 : 1e9));
    profile.save(options_.profile);
    Context ctx = rank(0, 2);
    EXPECT_TRUE(ran_on(Mode::cpu, eigh_of_order(ctx, 40)));
  }
}

TEST_F(JobWide, WithoutANamedFileTheyStayOnTheCpuAndAreNeverMeasured) {
  options_.profile = folder_.path();
  Context ctx = rank(0, 2);
  EXPECT_EQ(eigh_of_order(ctx, 40).reason, Reason::not_calibrated);
  const Family dsyevd{Routine::syevd, ScalarType::d};
  EXPECT_GT(detail::ContextAccess::router(ctx).bypass_flops(dsyevd),
            flops(square_call(dsyevd, 100000)));
}

}  // namespace
}  // namespace breakeven::testing

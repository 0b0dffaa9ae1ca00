// Choosing among a routine's methods, on an invented machine whose every curve is a known multiple
// of one other.
#include "policy/learning.hpp"
#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

constexpr Family dgesdd{Routine::gesdd, ScalarType::d};
constexpr Family dpotrf{Routine::potrf, ScalarType::d};
constexpr Index largest_measured = 2048;

Curve curve_for(Family family, double slowdown) {
  Curve curve;
  for (Index n = 32; n <= largest_measured; n *= 2) {
    const double work = flops(square_call(family, n));
    curve.push_back({work, slowdown * (1e-3 + work / 1e12)});
  }
  return curve;
}

/// The host and `rival` take so many times as long as the first method. With 0, it has no curve.
Model model_with(Family family, double host_slowdown, Method rival, double rival_slowdown) {
  HostProfile host = host_of(data_centre);
  DeviceProfile device = device_of(data_centre);
  host.blas[family.name()] = curve_for(family, host_slowdown);
  device.kernels[family.name()] = curve_for(family, 0.9);
  device.calls[family.name()] = curve_for(family, 1);
  if (rival_slowdown > 0) {
    device.calls[curve_name(family, rival)] = curve_for(family, rival_slowdown);
  }
  return {host, device, data_centre.limits};
}

State forcing(Method method) {
  State state;
  state.forced_methods.set(static_cast<std::size_t>(method));
  return state;
}

TEST(Methods, TheFasterOneIsNamedForTheCallsThatItSuits) {
  const Call lower = square_call(dpotrf, 1024);
  const Call upper = shaped_call(dpotrf, upper_triangle, 1024);
  EXPECT_EQ(choose(model_with(dpotrf, 9, Method::upper, 2), upper).method, Method::lower);
  EXPECT_EQ(choose(model_with(dpotrf, 9, Method::upper, 0.95), upper).method, Method::lower);
  const Model model = model_with(dpotrf, 9, Method::upper, 0.5);
  EXPECT_EQ(decision_for(choose(model, upper)).method, "upper");
  EXPECT_NEAR(*choose(model, upper).gpu_seconds / *choose(model, lower).gpu_seconds, 0.5, 0.01);
  EXPECT_EQ(choose(model, lower, forcing(Method::upper)).method, Method::lower);
}

TEST(Methods, OneThatLeadsAtSmallSizesIsNotPresumedToAtLargeOnes) {
  const Model model = model_with(dgesdd, 50, Method::gesvd, 0.5);
  EXPECT_EQ(choose(model, square_call(dgesdd, largest_measured)).method, Method::gesvd);
  EXPECT_EQ(choose(model, square_call(dgesdd, 2 * largest_measured)).method, Method::polar);
}

TEST(Methods, AForcedOneIsPricedAsItself) {
  const Call call = square_call(dgesdd, 1024);
  for (const auto& [measured, expected] : {std::pair{7.0, 7.0}, std::pair{0.0, 10.0}}) {
    const Model model = model_with(dgesdd, 5, Method::gesvd, measured);
    const Plan forced = choose(model, call, forcing(Method::gesvd));
    EXPECT_NEAR(*forced.gpu_seconds / *choose(model, call).gpu_seconds, expected, 0.1);
    EXPECT_EQ(forced.side, Side::cpu);
  }
}

class FallingBack : public ::testing::Test {
 protected:
  /// Returns the plan of the last of these calls.
  Plan run(const Model& model, int calls, bool polar_fails) {
    const Plan truth = choose(model, call_);
    Plan plan;
    for (int i = 0; i < calls; ++i) {
      const Correction used = experience_.correction();
      plan = choose(model, call_, {.correction = used});
      const bool tries_polar = plan.method == Method::polar;
      const bool runs_gesvd = !tries_polar || polar_fails;
      const double gpu_seconds = (tries_polar ? *truth.gpu_seconds : 0) +
                                 (runs_gesvd ? truth.fall_back.value().seconds : 0);
      experience_.observe(plan, plan.side == Side::cpu ? *truth.cpu_seconds : gpu_seconds,
                          runs_gesvd ? Method::gesvd : Method::polar);
    }
    return plan;
  }

  Call call_ = square_call(dgesdd, 1024);
  Experience experience_;
};

TEST_F(FallingBack, LeadsToTheHostIfThatBeatsTheSlowMethod) {
  const Model model = model_with(dgesdd, 3, Method::gesvd, 8);
  EXPECT_EQ(run(model, 5, false).side, Side::gpu);
  EXPECT_EQ(run(model, 2, true).side, Side::cpu);
  EXPECT_NEAR(experience_.correction().gpu.front().value(), 1, 1e-9) << "polar itself is no slower";
  EXPECT_EQ(run(model, 200, false).side, Side::gpu);
}

TEST_F(FallingBack, LeadsStraightToTheSlowMethodIfThatBeatsTheHost) {
  const Model model = model_with(dgesdd, 20, Method::gesvd, 2);
  const Plan settled = run(model, 6, true);
  EXPECT_EQ(settled.side, Side::gpu);
  EXPECT_EQ(settled.method, Method::gesvd);
  EXPECT_EQ(run(model, 200, false).method, Method::polar);
}

/// One family's curves up to n = 128, as short as calibration leaves those of a slow routine.
Model short_curves(Family family, const std::function<double(double n)>& device_seconds) {
  HostProfile host = host_of(data_centre);
  DeviceProfile device = device_of(data_centre);
  host.blas[family.name()] = curve_for(family, 1);
  for (Index n = 8; n <= 128; n *= 2) {
    const Sample sample{flops(square_call(family, n)), device_seconds(static_cast<double>(n))};
    device.kernels[family.name()].push_back(sample);
    device.calls[family.name()].push_back(sample);
  }
  return {host, device, data_centre.limits};
}

double device_seconds(const Model& model, const Call& call) {
  return model.device_cost(call, model.tiling(call)).seconds;
}

// These are an H200's times.
TEST(Chains, AChangeOfCodeInTheLastSampleIsNotTakenForGrowth) {
  const Family dgeev{Routine::geev, ScalarType::d};
  const Model model = short_curves(dgeev, [](double n) { return n * (n < 100 ? 90e-6 : 200e-6); });
  EXPECT_NEAR(device_seconds(model, square_call(dgeev, 1455)) / 0.377, 1, 0.3);
  EXPECT_NEAR(device_seconds(model, square_call(dgeev, 4096)) / 2.07, 1, 0.3);
}

TEST(Chains, RightHandSidesAddOnlyTheirFlopsAndBytes) {
  const Family dsysv{Routine::sysv, ScalarType::d};
  const Model model = short_curves(dsysv, [](double n) { return n * 38e-6; });
  Call call = square_call(dsysv, 1000);
  const double with_one = device_seconds(model, call);
  call.k = call.n;
  EXPECT_NEAR(device_seconds(model, call) / with_one, 1.05, 0.05);
}

TEST(Methods, AWidePivotedQrCostsTheHostsTimeToo) {
  const Family dgeqp3{Routine::geqp3, ScalarType::d};
  const Model model = short_curves(dgeqp3, [](double /*n*/) { return 1e-4; });
  const Call wide{.routine = Routine::geqp3, .m = 500, .n = 4000};
  EXPECT_EQ(choose(model, wide).side, Side::cpu);
  EXPECT_EQ(choose(model, {.routine = Routine::geqp3, .m = 4000, .n = 500}).side, Side::gpu);
}

TEST(Methods, TheVendorsLuWinsItsPlaceBackIfItIsFaster) {
  const Family dgetrf{Routine::getrf, ScalarType::d};
  const Call call = square_call(dgetrf, 8 * largest_measured);
  EXPECT_EQ(choose(model_with(dgetrf, 9, Method::lu, 0), call).method, Method::look_ahead);
  EXPECT_EQ(choose(model_with(dgetrf, 9, Method::lu, 1.3), call).method, Method::look_ahead);
  EXPECT_EQ(choose(model_with(dgetrf, 9, Method::lu, 0.7), call).method, Method::lu);
}

TEST(Methods, OneThatIsUntriedSharesTheFirstsBadLuck) {
  const Family dgetrf{Routine::getrf, ScalarType::d};
  const Model model = model_with(dgetrf, 50, Method::lu, 1.3);
  const Call call = square_call(dgetrf, 1024);
  const double busy_seconds = 4 * *choose(model, call).gpu_seconds;
  Experience experience;
  for (int calls = 0; calls < 10; ++calls) {
    const Correction used = experience.correction();
    const Plan plan = choose(model, call, {.correction = used});
    EXPECT_EQ(plan.method, Method::look_ahead);
    experience.observe(plan, busy_seconds);
  }
}

}  // namespace
}  // namespace breakeven::testing

#include "policy/choose.hpp"

#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

constexpr Family sgemm{Routine::gemm, ScalarType::s};
constexpr Family dsolve{Routine::solve_lu, ScalarType::d};

Call cube(Index n) { return gemm_call(n, n, n); }

std::pair<Side, Reason> verdict(const Model& model, const Call& call, const State& state = {}) {
  const Plan plan = choose(model, call, state);
  return {plan.side, plan.reason};
}

std::pair<Side, Reason> cpu(Reason reason) { return {Side::cpu, reason}; }
std::pair<Side, Reason> gpu(Reason reason) { return {Side::gpu, reason}; }

double gpu_seconds(const Model& model, const Call& call) {
  return choose(model, call).gpu_seconds.value();
}

/// A state in which the device is predicted to take `ratio` times as long as the host.
State with_ratio(const Model& model, const Call& call, double ratio) {
  const Plan plan = choose(model, call);
  // Both predictions become the same product, so a tie is exact.
  constexpr double scale = 4096;
  return {.correction = {.cpu = scale * plan.gpu_seconds.value(),
                         .gpu = {scale * ratio * plan.cpu_seconds.value()}}};
}

TEST(Choose, SmallCallsStayOnTheCpuAndLargeOnesLeave) {
  const Model model = model_of(data_centre);
  for (const Family family : {dgemm, sgemm, dsolve}) {
    EXPECT_EQ(verdict(model, square_call(family, 13)), cpu(Reason::faster)) << family.name();
    EXPECT_EQ(verdict(model, square_call(family, 9001)), gpu(Reason::faster)) << family.name();
  }
}

TEST(Choose, GamingCardTakesSinglePrecisionOnly) {
  const Model model = model_of(gaming);
  EXPECT_EQ(choose(model, cube(8192)).side, Side::cpu);
  EXPECT_EQ(choose(model, square_call(sgemm, 8192)).side, Side::gpu);
  EXPECT_FALSE(crossover(model, dgemm));
  EXPECT_TRUE(crossover(model, sgemm));
}

TEST(Choose, SlowLinkKeepsSkinnyGemmOnTheCpu) {
  const Model model = model_of(four_lanes_of_pcie3);
  for (const Call& call : {gemm_call(16384, 8, 16384), gemm_call(8, 16384, 16384),
                           gemm_call(16384, 16384, 8), gemm_call(64, 64, 10'000'000)}) {
    EXPECT_EQ(choose(model, call).side, Side::cpu) << call.m << " " << call.n << " " << call.k;
  }
  EXPECT_EQ(choose(model, cube(16384)).side, Side::gpu);
}

TEST(Choose, ShapeDecidesBetweenCallsWithTheSameFlops) {
  const Model model = model_of(data_centre);
  EXPECT_EQ(choose(model, cube(2048)).side, Side::gpu);
  EXPECT_EQ(choose(model, gemm_call(65536, 2, 65536)).side, Side::cpu);
}

TEST(Choose, ATieGoesToTheCpu) {
  const Model model = model_of({.spread = 0});
  EXPECT_EQ(choose(model, cube(1000), with_ratio(model, cube(1000), 1)).side, Side::cpu);
  EXPECT_EQ(choose(model, cube(1000), with_ratio(model, cube(1000), 0.99)).side, Side::gpu);
}

TEST(Choose, TheDeviceMustWinByMoreThanTheSpread) {
  const Model model = model_of({.spread = 0.1});
  const Call call = cube(1000);
  EXPECT_EQ(verdict(model, call, with_ratio(model, call, 0.9)), cpu(Reason::too_close));
  EXPECT_EQ(verdict(model, call, with_ratio(model, call, 0.8)), gpu(Reason::faster));
}

TEST(Choose, OnlyACallThatRepaysStartUpWaitsForIt) {
  const Model model = model_of(data_centre);
  for (const DeviceState device : {DeviceState::stopped, DeviceState::starting}) {
    const State waiting{.device = device, .wait_seconds = data_centre.start_up_seconds};
    EXPECT_EQ(verdict(model, cube(16), waiting), cpu(Reason::faster));
    EXPECT_EQ(verdict(model, cube(4096), waiting), cpu(Reason::start_up));
    EXPECT_EQ(verdict(model, cube(16384), waiting), gpu(Reason::faster));
  }
}

TEST(Choose, ModesOverrideThePredictions) {
  const Model model = model_of(data_centre);
  EXPECT_EQ(verdict(model, cube(8192), {.mode = Mode::cpu}), cpu(Reason::forced));
  EXPECT_EQ(verdict(model, cube(1), {.mode = Mode::gpu}), gpu(Reason::forced));
  EXPECT_EQ(verdict(model, cube(8192), {.mode = Mode::gpu, .device = DeviceState::absent}),
            cpu(Reason::no_device));
  EXPECT_EQ(verdict(model, cube(8192), {.mode = Mode::gpu, .turned_off = true}),
            cpu(Reason::turned_off));
}

TEST(Choose, ACallWithNothingToMultiplyStaysOnTheCpu) {
  const Model model = model_of(data_centre);
  Call scaling = cube(8192);
  scaling.alpha = 0;
  for (const Call& call : {scaling, gemm_call(8192, 8192, 0), gemm_call(0, 8192, 8192)}) {
    EXPECT_EQ(verdict(model, call, {.mode = Mode::gpu}), cpu(Reason::trivial));
  }
}

TEST(Choose, AFamilyWithNoModelStaysOnTheCpuUnlessForced) {
  const Model model = model_of(data_centre);
  const Call call = gemm_call(8192, 8192, 8192, ScalarType::z);
  EXPECT_EQ(verdict(model, call), cpu(Reason::not_calibrated));
  EXPECT_FALSE(choose(model, call).cpu_seconds);
  EXPECT_EQ(verdict(model, call, {.mode = Mode::gpu}), gpu(Reason::forced));
}

TEST(Choose, ADeviceWhoseLinkWasNotMeasuredHasNoModel) {
  DeviceProfile device = device_of(data_centre);
  device.link.download.staged.clear();
  EXPECT_EQ(verdict({host_of(data_centre), device, {}}, cube(8192)), cpu(Reason::not_calibrated));
}

TEST(Choose, OverTheBudgetGemmIsTiledAndASolveIsBlocked) {
  const Model model = model_of({.limits = {.device_bytes = std::size_t{512} << 20, .threads = 16}});
  EXPECT_EQ(verdict(model, cube(16384)), gpu(Reason::faster));
  EXPECT_GT(gpu_seconds(model, cube(16384)), gpu_seconds(model_of(data_centre), cube(16384)));
  const Call solve = square_call(dsolve, 16384);
  EXPECT_EQ(verdict(model, solve), gpu(Reason::faster));
  EXPECT_GT(gpu_seconds(model, solve), gpu_seconds(model_of(data_centre), solve));
  EXPECT_EQ(verdict(model, square_call(dsolve, 300000)), cpu(Reason::too_large));
  EXPECT_TRUE(crossover(model, dsolve));
}

TEST(Choose, ReadingTheOutputCostsTimeAndPinningSavesIt) {
  const Model model = model_of(data_centre);
  const Call plain = cube(3000);
  Call accumulating = plain;
  accumulating.beta = 1;
  Call pinned = plain;
  pinned.a.pinned = pinned.b.pinned = pinned.c.pinned = true;
  EXPECT_GT(gpu_seconds(model, accumulating), gpu_seconds(model, plain));
  EXPECT_LT(gpu_seconds(model, pinned), gpu_seconds(model, plain));
}

TEST(Choose, PredictionsMatchTheCallsThatWereMeasured) {
  const Model model = model_of(data_centre);
  const Sample host = model.host().blas.at("dgemm").back();
  const Sample device = model.device().value().calls.at("dgemm").back();
  EXPECT_NEAR(choose(model, cube(2048)).cpu_seconds.value(), host.seconds, 0.01 * host.seconds);
  EXPECT_NEAR(gpu_seconds(model, cube(4096)), device.seconds, 0.01 * device.seconds);
}

Provider provider_with_eigen_at(double speed_up) {
  HostProfile host = host_of(data_centre);
  host.eigen = host_of({.host_fp64_flops = data_centre.host_fp64_flops * speed_up}).blas;
  return choose({host, std::nullopt, {}}, cube(1500), {.device = DeviceState::absent}).provider;
}

TEST(Choose, EigenServesOnlyWhereItIsClearlyFasterThanTheBlas) {
  EXPECT_EQ(provider_with_eigen_at(0.5), Provider::blas);
  EXPECT_EQ(provider_with_eigen_at(1.1), Provider::blas);
  EXPECT_EQ(provider_with_eigen_at(10), Provider::eigen);
}

TEST(Choose, EigenDoesNotServeBesideAFastBlasThoughItWinsAtOneSize) {
  HostProfile host = host_of(data_centre);
  host.eigen = host.blas;
  Sample& lucky = host.eigen.at("dgemm").at(2);
  lucky.seconds /= 2;
  const Call call = call_with_flops(dgemm, {}, lucky.work);
  EXPECT_EQ(choose({host, std::nullopt, {}}, call).provider, Provider::blas);
}

TEST(Choose, EigenServesWhereThereIsNoBlas) {
  const Model model({.eigen = host_of(data_centre).blas}, std::nullopt, {});
  EXPECT_EQ(choose(model, cube(100)).provider, Provider::eigen);
}

TEST(Crossover, SeparatesTheTwoSides) {
  const Model model = model_of(data_centre);
  for (const Family family : {dgemm, dsolve}) {
    const Index from = crossover(model, family).value();
    EXPECT_EQ(choose(model, square_call(family, from - 1 - from / 32)).side, Side::cpu);
    for (Index n = from; n < 40000; n += n / 3) {
      EXPECT_EQ(choose(model, square_call(family, n)).side, Side::gpu) << n;
    }
  }
}

TEST(Crossover, RisesWithASlowerLinkOrAFasterHost) {
  const Index usual = crossover(model_of(data_centre), dgemm).value();
  EXPECT_GT(crossover(model_of(four_lanes_of_pcie3), dgemm).value(), 4 * usual);
  EXPECT_GT(crossover(model_of(many_cores), dgemm).value(), 4 * usual);
}

}  // namespace
}  // namespace breakeven::testing

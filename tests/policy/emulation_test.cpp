// Where emulated FP64 is chosen. No gaming card has been measured: this one is invented, with the
// rates that GEMMul8's authors publish for an RTX 5080 at n = 8192, and an H200's approach to them.
#include "policy/learning.hpp"
#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

constexpr std::array<Family, 5> emulated_families{{dgemm,
                                                   {Routine::syrk, ScalarType::d},
                                                   {Routine::trsm, ScalarType::d},
                                                   {Routine::potrf, ScalarType::d},
                                                   {Routine::solve_lu, ScalarType::d}}};

constexpr Machine rtx_5080{.device_fp64_flops = 0.84e12,
                           .device_fp32_flops = 40e12,
                           .staged_bytes = 20e9,
                           .pinned_bytes = 25e9};

Model with_emulation(const Machine& machine, double flops_per_second) {
  HostProfile host = host_of(machine);
  DeviceProfile device = device_of(machine);
  for (Curves* curves : {&host.blas, &device.kernels, &device.calls}) {
    for (const Family family : emulated_families) {
      curves->try_emplace(family.name(), curves->at("dgemm"));
    }
  }
  for (Index n = 256; n <= 2048; n *= 2) {
    const double work = flops(square_call(dgemm, n));
    const double slicing = 1 + 900 / static_cast<double>(n);
    device.kernels["dgemm:emulated"].push_back({work, 1e-4 + slicing * work / flops_per_second});
  }
  return {host, device, machine.limits};
}

Method method_for(const Model& model, const Call& call) {
  return choose(model, call, {.mode = Mode::gpu}).method;
}

TEST(GamingCard, EmulatesLargeCallsAndSoBeatsTheHost) {
  const Model model = with_emulation(rtx_5080, 10e12);
  for (const Family family : emulated_families) {
    SCOPED_TRACE(family.name());
    const Plan plan = choose(model, square_call(family, 12000));
    EXPECT_EQ(plan.side, Side::gpu);
    EXPECT_EQ(plan.method, Method::emulated);
    EXPECT_GT(*plan.cpu_seconds / *plan.gpu_seconds, 3);
    EXPECT_LT(*plan.cpu_seconds / *plan.gpu_seconds, 10 / 0.8);
    EXPECT_NE(method_for(model, square_call(family, 250)), Method::emulated);
  }
}

TEST(GamingCard, KeepsThinAndSingleProductsNative) {
  const Model model = with_emulation(rtx_5080, 10e12);
  EXPECT_EQ(method_for(model, gemm_call(8192, 8192, 32)), Method::tiled);
  EXPECT_EQ(method_for(model, gemm_call(8192, 2, 8192)), Method::tiled);
  EXPECT_EQ(method_for(model, gemm_call(8192, 8192, 8192, ScalarType::s)), Method::tiled);
}

TEST(GamingCard, StaysNativeWithNoCurveNoRoomOrNoLeave) {
  const Call call = square_call(dgemm, 8192);
  EXPECT_EQ(method_for(model_of(rtx_5080), call), Method::tiled);
  Machine small = rtx_5080;
  small.limits.device_bytes = std::size_t{1} << 30;
  EXPECT_EQ(method_for(with_emulation(small, 10e12), call), Method::tiled);
  Machine forbidden = rtx_5080;
  forbidden.limits.may_emulate = false;
  EXPECT_EQ(method_for(with_emulation(forbidden, 10e12), call), Method::tiled);
}

TEST(GamingCard, EmulatesOnAFirstRunOnceBothRatesAreGauged) {
  const Call call = square_call(dgemm, 8192);
  Gauge gauge{.flops_per_second = {0, 0.84e12}};
  const auto first_plan = [&] {
    const Model& model = Model::unmeasured();
    return choose(model, call, {.gauge = gauge, .host_rate = {0.8e12}});
  };
  EXPECT_EQ(first_plan().side, Side::cpu);
  gauge.emulated_flops_per_second = 4e12;
  EXPECT_EQ(first_plan().side, Side::gpu);
  EXPECT_EQ(first_plan().method, Method::emulated);
}

// cuBLAS runs natively, after looking, if the exponents range widely.
TEST(GamingCard, GivesItUpForCallsThatMeasureSlower) {
  Machine slow_host = rtx_5080;
  slow_host.host_fp64_flops = 0.1e12;
  const Model model = with_emulation(slow_host, 10e12);
  const Call call = square_call(dgemm, 8192);
  const double native_seconds = *choose(model_of(slow_host), call).gpu_seconds;
  Experience experience;
  Plan plan;
  for (int calls = 0; calls < 8; ++calls) {
    const Correction used = experience.correction();
    plan = choose(model, call, {.correction = used});
    experience.observe(plan, native_seconds * (plan.method == Method::emulated ? 1.05 : 1));
  }
  EXPECT_EQ(plan.method, Method::tiled);
}

TEST(DataCentreCard, NeverEmulatesEvenAfterSlowCalls) {
  const Model model = with_emulation(data_centre, 22e12);
  for (const Family family : emulated_families) {
    for (Index n = 128; n <= 32768; n *= 2) {
      const Call call = square_call(family, n);
      EXPECT_NE(choose(model, call, {.mode = Mode::gpu, .correction = {.gpu = {20, 1, 1}}}).method,
                Method::emulated);
    }
  }
}

}  // namespace
}  // namespace breakeven::testing

// Routing with no curves at all.
#include "policy/learning.hpp"
#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

constexpr double host_rate = 500e9;

Gauge card(double flops_per_second) {
  Gauge gauge;
  gauge.flops_per_second.fill(flops_per_second);
  return gauge;
}

Call square(Routine routine, Index n) { return square_call({routine, ScalarType::d}, n); }

/// Like calls on a machine of which only the gemm rates are known.
class Calls {
 public:
  explicit Calls(const Call& call, const Gauge& gauge = card(30e12), const Lessons& lessons = {})
      : call_(call), gauge_(gauge), experience_(lessons) {}

  Plan plan(DeviceState device = DeviceState::ready) {
    return experience_.with_retry(
        choose(model_, call_,
               {.device = device,
                .correction = experience_.correction(),
                .gauge = gauge_,
                .host_rate = {host_rate},
                .wait_seconds = device == DeviceState::ready ? 0 : gauge_.start_up_seconds}));
  }

  /// Returns the time of them all.
  double run(int count, double cpu_seconds, double gpu_seconds) {
    double total = 0;
    for (int i = 0; i < count; ++i) {
      const Plan chosen = plan();
      const double seconds = chosen.side == Side::cpu ? cpu_seconds : gpu_seconds;
      experience_.observe(chosen, seconds);
      total += seconds;
    }
    return total;
  }

  [[nodiscard]] const Lessons& lessons() const { return experience_.lessons(); }

 private:
  Model model_{{}, {}, {}};
  Call call_;
  Gauge gauge_;
  Experience experience_;
};

TEST(Estimates, APlainWinGoesToTheDeviceAtOnce) {
  for (const Routine routine : {Routine::gemm, Routine::potrf, Routine::getrf, Routine::syevd,
                                Routine::gesdd, Routine::geqrf, Routine::trsm}) {
    const Plan plan = Calls(square(routine, 6000)).plan();
    EXPECT_EQ(plan.side, Side::gpu) << describe(routine).name();
    EXPECT_EQ(plan.reason, Reason::estimated);
  }
}

TEST(Estimates, SmallAndMemoryBoundCallsStayOnTheHost) {
  for (const Call& call : {square(Routine::gemm, 200), square(Routine::getrf, 100),
                           square(Routine::gemv, 20000), gemm_call(20000, 4, 20000)}) {
    EXPECT_EQ(Calls(call).plan().side, Side::cpu) << family_of(call).name();
  }
}

// Beside 16 cores with OpenBLAS, an H100 is about four times as fast for each of these.
TEST(Estimates, TheHostsSerialWorkSendsMiddlingFactorizationsToTheDevice) {
  for (const Call& call : {square(Routine::getrf, 500), square(Routine::syevd, 400)}) {
    EXPECT_EQ(Calls(call).plan().side, Side::gpu) << family_of(call).name();
  }
}

// The device's method has the host factor a matrix as large.
TEST(Estimates, AWidePivotedQrStaysOnTheHostHoweverSlowThatIs) {
  const Call wide{.routine = Routine::geqp3, .m = 327, .n = 3063};
  for (const double rate : {1e12, 1e11, 1e9}) {
    EXPECT_EQ(choose(Model::unmeasured(), wide, {.gauge = Gauge{}, .host_rate = {rate}}).side,
              Side::cpu)
        << rate;
  }
}

TEST(Estimates, ADeviceThatIsSlowInThisTypeGetsNothing) {
  EXPECT_EQ(Calls(square(Routine::gemm, 6000), card(400e9)).plan().side, Side::cpu);
  EXPECT_DOUBLE_EQ(Calls(square(Routine::gemm, 6000), card(100e9)).run(500, 1, 5), 500);
}

TEST(Estimates, OnlyACallThatRepaysTheStartWaitsForIt) {
  EXPECT_EQ(Calls(square(Routine::potrf, 6000), {}).plan(DeviceState::stopped).reason,
            Reason::start_up);
  EXPECT_EQ(Calls(square(Routine::potrf, 12000), {}).plan(DeviceState::stopped).side, Side::gpu);
}

TEST(Estimates, OneSlowCallOnTheHostSendsTheNextToTheDevice) {
  Calls calls(square(Routine::syevd, 100));
  ASSERT_EQ(calls.plan().side, Side::cpu);
  calls.run(1, 0.03, 0.006);
  EXPECT_EQ(calls.plan().side, Side::gpu);
  EXPECT_DOUBLE_EQ(calls.plan().cpu_seconds.value(), 0.03);
}

TEST(Estimates, ALargeLossOnTheDeviceIsNotRepeatedButALoadOfKernelsIsExcused) {
  Calls lost(square(Routine::gemm, 4000));
  lost.run(1, 0.25, 2);
  EXPECT_EQ(lost.plan().side, Side::cpu);
  Calls loaded(square(Routine::gemm, 2000));
  loaded.run(1, 0.03, 0.08);
  EXPECT_EQ(loaded.plan().side, Side::gpu);
}

TEST(Estimates, ADeviceThatIsNearlyAsFastIsTriedSoonAndKeptOnlyIfItWins) {
  const Call call = square(Routine::gemm, 700);
  EXPECT_LT(Calls(call).run(100, 1.5e-3, 1e-3), 1.1 * 100 * 1e-3);
  EXPECT_LT(Calls(call).run(1000, 1.5e-3, 6e-3), 1.03 * 1000 * 1.5e-3);
}

// The times are those of NumPy's gemm at n = 1250, on 16 cores beside an H200.
TEST(Estimates, TheSpinningOfTheHostsThreadsDoesNotKeepALoopFromTheDevice) {
  constexpr std::array held_up{1.6e-3, 5.6e-3, 5.6e-3, 1.6e-3, 1.6e-3, 8e-3};
  constexpr double on_host = 4.8e-3;
  constexpr double settled = 2e-3;
  constexpr int count = 600;
  Lessons lessons;
  for (int run = 0; run < 3; ++run) {
    Calls calls(square(Routine::gemm, 1250), card(30e12), lessons);
    double spinning_seconds = 0.13;
    double total = calls.run(1, on_host, held_up[0]);
    for (int call = 0; call < count; ++call) {
      const double on_device = spinning_seconds > 0 ? held_up.at(call % held_up.size()) : settled;
      const double seconds = calls.run(1, on_host, on_device);
      spinning_seconds = seconds == on_host ? 0.13 : spinning_seconds - seconds;
      total += seconds;
    }
    EXPECT_LT(total, 1.25 * count * settled) << run;
    lessons = calls.lessons();
  }
}

TEST(Estimates, AShortCallThatIsSlowerThanPromisedIsBackOnTheHostInTheNextRun) {
  const Call call = square(Routine::gemm, 1000);
  Calls first(call);
  first.run(9, 4e-3, 6e-3);
  EXPECT_EQ(Calls(call, card(30e12), first.lessons()).plan().side, Side::cpu);
}

TEST(Estimates, OneThatNeverKeepsItsPromiseIsGivenUpEvenIfEachRunHasOneCall) {
  Lessons lessons;
  double total = 0;
  for (int run = 0; run < 100; ++run) {
    Calls calls(square(Routine::gemm, 2500), card(30e12), lessons);
    total += calls.run(1, 0.06, 0.1);
    lessons = calls.lessons();
  }
  EXPECT_LT(total, 1.03 * 100 * 0.06);
}

TEST(Estimates, WhatOneRunLearnsHoldsInTheNextWhateverIsGaugedThere) {
  Calls first(square(Routine::syevd, 400));
  first.run(5, 0.03, 0.004);
  const Plan plan = Calls(square(Routine::syevd, 400), card(3e12), first.lessons()).plan();
  EXPECT_EQ(plan.side, Side::gpu);
  EXPECT_NEAR(plan.gpu_seconds.value(), 0.004, 1e-9);
}

TEST(Estimates, ADeviceThatSeemedSlowGetsSecondChancesEverMoreSeldom) {
  Gauge gauge = card(1e9);
  SecondChance chance;
  std::vector<int> due;
  for (int second = 1; second <= 60; ++second) {
    if (chance.is_due_after(1)) {
      due.push_back(second);
    }
  }
  EXPECT_EQ(due, (std::vector{2, 10, 42}));
  gauge.improve(card(5e12));
  gauge.improve(card(2e9));
  EXPECT_EQ(gauge.rate(ScalarType::d), 5e12);
}

TEST(Estimates, AFingerprintFollowsTheCurvesOfItsOwnFamily) {
  const Family syevd{Routine::syevd, ScalarType::d};
  EXPECT_NE(model_of(data_centre).fingerprint(dgemm), model_of(gaming).fingerprint(dgemm));
  EXPECT_EQ(model_of(data_centre).fingerprint(syevd), model_of(gaming).fingerprint(syevd));
}

}  // namespace
}  // namespace breakeven::testing

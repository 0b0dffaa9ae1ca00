#include "policy/learning.hpp"

#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

/// How many times longer than calibrated each side takes at present.
struct Load {
  double cpu = 1;
  double gpu = 1;
};

/// A program that makes one call over and over, routed as a Context routes it.
class Program {
 public:
  /// When idle, the device takes `ratio` times as long as the host.
  explicit Program(double ratio) {
    while (calibrated_ratio() > ratio) {
      call_ = gemm_call(call_.n + 8, call_.n + 8, call_.n + 8);
    }
  }

  [[nodiscard]] Side preferred() const {
    return choose(model_, call_, {.correction = experience_.correction()}).side;
  }

  /// Returns the time taken, over what the better side alone would have taken.
  double run(int calls, const Load& load = {}) {
    const Plan truth = choose(model_, call_, {.correction = {load.cpu, {load.gpu}}});
    const double cpu = truth.cpu_seconds.value();
    const double gpu = truth.gpu_seconds.value();
    double total = 0;
    for (int i = 0; i < calls; ++i) {
      const Correction used = experience_.correction();
      const Plan plan = experience_.with_retry(choose(model_, call_, {.correction = used}));
      const double seconds = plan.side == Side::cpu ? cpu : gpu;
      experience_.observe(plan, seconds);
      total += seconds;
    }
    return total / (calls * std::min(cpu, gpu));
  }

 private:
  [[nodiscard]] double calibrated_ratio() const {
    const Plan plan = choose(model_, call_);
    return plan.gpu_seconds.value() / plan.cpu_seconds.value();
  }

  Model model_ = model_of(data_centre);
  Call call_ = gemm_call(64, 64, 64);
  Experience experience_;
};

Plan plan_of(Side side, Reason reason, double cpu, double gpu) {
  return {.side = side,
          .reason = reason,
          .cpu_seconds = cpu,
          .gpu_seconds = gpu,
          .cpu = {cpu, 0, cpu, cpu},
          .gpu = {gpu, 0, gpu, gpu},
          .gpu_ceiling_seconds = gpu};
}

TEST(Experience, ASideThatIsSettlingIsJudgedByItsBestCall) {
  const auto ratio_after = [](std::initializer_list<double> times) {
    Experience experience;
    for (const double seconds : times) {
      experience.observe(plan_of(Side::gpu, Reason::faster, 1, 1.0 / 64), seconds / 64);
    }
    return experience.correction().gpu.front();
  };
  EXPECT_EQ(ratio_after({1, 3, 3}), 1);
  EXPECT_EQ(ratio_after({3, 3, 3}), 3);
  EXPECT_EQ(ratio_after({16, 1, 3, 3}), 3);
}

TEST(Experience, ABusyDeviceLosesTheWorkAndGetsItBack) {
  Program program(0.3);
  program.run(20);
  ASSERT_EQ(program.preferred(), Side::gpu);
  program.run(10, {.gpu = 10});
  EXPECT_EQ(program.preferred(), Side::cpu);
  program.run(200);
  EXPECT_EQ(program.preferred(), Side::gpu);
}

TEST(Experience, ABusyHostLosesTheWorkAndGetsItBack) {
  Program program(1.5);
  program.run(20);
  ASSERT_EQ(program.preferred(), Side::cpu);
  program.run(10, {.cpu = 5});
  EXPECT_EQ(program.preferred(), Side::gpu);
  program.run(200);
  EXPECT_EQ(program.preferred(), Side::cpu);
}

TEST(Experience, FindsASideThatIsFasterThanCalibrated) {
  Program program(1.5);
  program.run(100, {.gpu = 0.3});
  EXPECT_EQ(program.preferred(), Side::gpu);
}

TEST(Experience, SoonFindsAHostThatIsFasterThanCalibrated) {
  for (const double ratio : {0.4, 0.6, 0.9}) {
    Program program(ratio);
    ASSERT_EQ(program.preferred(), Side::gpu);
    program.run(10, {.cpu = 0.2});
    EXPECT_EQ(program.preferred(), Side::cpu) << ratio;
  }
}

TEST(Experience, LooksOnlyOnceAtAHostThatIsWellBehind) {
  Program program(0.4);
  const double early = program.run(20);
  EXPECT_GT(early, 1);
  EXPECT_LT(early, 1.1);
  EXPECT_NEAR(program.run(1000), 1, 1e-9);
}

TEST(Experience, TakesNoEarlyLookAtALongCall) {
  const auto side_after_ten = [](double gpu_seconds) {
    Experience experience;
    const Plan plan = plan_of(Side::gpu, Reason::faster, 2 * gpu_seconds, gpu_seconds);
    for (int call = 0; call < 10; ++call) {
      experience.observe(plan, gpu_seconds);
    }
    return experience.with_retry(plan).side;
  };
  EXPECT_EQ(side_after_ten(1e-3), Side::cpu);
  EXPECT_EQ(side_after_ten(1e-1), Side::gpu);
}

TEST(Experience, OneOutlierChangesNothing) {
  Program program(0.3);
  program.run(5);
  program.run(1, {.gpu = 1000});
  EXPECT_EQ(program.preferred(), Side::gpu);
  EXPECT_NEAR(program.run(100), 1, 1e-12);
}

TEST(Experience, RetriesCostABoundedShareOfTheTime) {
  for (const double ratio : {0.3, 0.6, 0.9, 1.1, 1.8}) {
    for (const Load load : {Load{}, Load{.cpu = 8}, Load{.gpu = 8}}) {
      Program program(ratio);
      program.run(500, load);
      EXPECT_LT(program.run(2000, load), 1 + 1.5 * exploring_share)
          << "ratio " << ratio << ", load " << load.cpu << " " << load.gpu;
    }
  }
}

TEST(Experience, NeverRetriesASideThatIsFarBehind) {
  EXPECT_NEAR(Program(0.1).run(1000), 1, 1e-9);
  EXPECT_NEAR(Program(5).run(1000), 1, 1e-9);
}

TEST(Experience, NeverRetriesAgainstAMode) {
  Experience experience;
  const Plan plan = choose(model_of(data_centre), gemm_call(300, 300, 300), {.mode = Mode::cpu});
  for (int call = 0; call < 100; ++call) {
    experience.observe(plan, 1);
  }
  EXPECT_EQ(experience.with_retry(plan).side, Side::cpu);
}

TEST(LearningKey, GroupsOnlySimilarCalls) {
  const std::uint64_t key = learning_key(gemm_call(900, 900, 900));
  EXPECT_EQ(learning_key(gemm_call(901, 899, 905)), key);
  EXPECT_NE(learning_key(gemm_call(1800, 1800, 1800)), key);
  EXPECT_NE(learning_key(gemm_call(9000, 9, 9000)), key);
  EXPECT_NE(learning_key(gemm_call(900, 900, 900, ScalarType::s)), key);
}

}  // namespace
}  // namespace breakeven::testing

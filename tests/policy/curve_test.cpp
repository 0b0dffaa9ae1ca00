#include "policy/curve.hpp"

#include <breakeven/view.hpp>

#include <gtest/gtest.h>

namespace breakeven {
namespace {

Curve three_samples() { return {{100, 2, 0.1}, {200, 3, 0.2}, {400, 8, 0.3}}; }

TEST(Curve, IsFlatBelowLinearBetweenAndProportionalBeyond) {
  const Curve curve = three_samples();
  EXPECT_DOUBLE_EQ(seconds_at(curve, 0), 2);
  EXPECT_DOUBLE_EQ(seconds_at(curve, 200), 3);
  EXPECT_DOUBLE_EQ(seconds_at(curve, 300), 5.5);
  EXPECT_DOUBLE_EQ(seconds_at(curve, 4000), 80);
}

TEST(Curve, TakesTheSpreadOfTheNextSample) {
  EXPECT_EQ(spread_at(three_samples(), 101), 0.2);
  EXPECT_EQ(spread_at(three_samples(), 1e9), 0.3);
}

TEST(Curve, FastestSampleNeedNotBeTheLast) {
  EXPECT_EQ(fastest(three_samples()).work, 200);
  EXPECT_EQ(rate(fastest({})), 0);
}

constexpr double peak_flops = 50e12;

/// A factorization whose rate is still far below its peak at the sizes that are measured.
Sample factorization(double n) {
  const double work = 2 * n * n * n / 3;
  return {work, work / peak_flops + 2e-9 * n * n};
}

TEST(TimeModel, FollowsARateThatIsStillClimbing) {
  const TimeModel model({factorization(512), factorization(1024), factorization(2048)}, peak_flops);
  for (const double n : {2049.0, 8192.0, 50000.0}) {
    const Sample truth = factorization(n);
    EXPECT_NEAR(model.seconds(truth.work), truth.seconds, 0.01 * truth.seconds) << n;
  }
}

TEST(TimeModel, KeepsTheRateOfASingleSample) {
  EXPECT_DOUBLE_EQ(TimeModel({{1e9, 1}}, peak_flops).seconds(1e12), 1e3);
}

TEST(TimeModel, NoisySamplesNeverPredictMoreThanThePeakRateOrLessTimeForMoreWork) {
  const TimeModel model({{1e6, 0.5}, {8e6, 1e-3}}, peak_flops);
  double previous = 1e-3;
  for (Index work = 9'000'000; work < Index{1} << 56; work *= 7) {
    const double seconds = model.seconds(static_cast<double>(work));
    EXPECT_GT(seconds, previous);
    EXPECT_GE(seconds, static_cast<double>(work) / peak_flops);
    previous = seconds;
  }
}

TEST(TimeModel, PutsASteepFallRightAfterTheSlowSample) {
  const TimeModel model({{1e6, 9e-3}, {8e6, 1e-3}, {64e6, 4e-3}}, peak_flops);
  EXPECT_DOUBLE_EQ(model.seconds(1e6), 9e-3);
  EXPECT_DOUBLE_EQ(model.seconds(1.1e6), 1e-3);
  EXPECT_NEAR(model.seconds(std::sqrt(8e6 * 64e6)), 2e-3, 1e-12);
}

TEST(TimeModel, IsUnknownWithoutSamples) { EXPECT_FALSE(TimeModel({}, peak_flops).known()); }

}  // namespace
}  // namespace breakeven

#include "policy/shapes.hpp"

#include "policy/choose.hpp"
#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

double at_a_gigaflop(const Call& call) { return flops(call) / 1e9; }

/// The curve of a shape that takes `ratio` times as long as `seconds` says.
template <class Seconds>
Curve slowed(Family family, Shape shape, double ratio, const Seconds& seconds) {
  Curve curve;
  for (Index longest = 32; longest <= 8192; longest *= 2) {
    const Call call = shaped_call(family, shape, longest);
    curve.push_back({flops(call), ratio * seconds(call)});
  }
  return curve;
}

ShapeCorrection with_slow(Family family, Shape shape) {
  return {{{curve_name(family, shape), slowed(family, shape, 4, at_a_gigaflop)}},
          family,
          at_a_gigaflop};
}

TEST(Shapes, ASampleIsTracedBackToItsCall) {
  for (const Family family : all_families()) {
    for (const Shape shape : shapes_of(family)) {
      const Call measured = shaped_call(family, shape, 768);
      const Call found = call_with_flops(family, shape, flops(measured));
      EXPECT_EQ(std::tuple(found.m, found.n, found.k),
                std::tuple(measured.m, measured.n, measured.k))
          << curve_name(family, shape);
    }
  }
}

TEST(Shapes, EachCorrectsItselfAndNoOther) {
  for (const Family family : all_families()) {
    for (const Shape slow : shapes_of(family)) {
      const ShapeCorrection correction = with_slow(family, slow);
      EXPECT_NEAR(correction.factor(square_call(family, 1024)), 1, 1e-9);
      for (const Shape shape : shapes_of(family)) {
        EXPECT_NEAR(correction.factor(shaped_call(family, shape, 1024)), shape == slow ? 4 : 1,
                    0.01)
            << curve_name(family, shape) << " with " << slow << " slow";
      }
    }
  }
}

TEST(Shapes, ACallBetweenTwoShapesTakesFromBoth) {
  const ShapeCorrection correction = with_slow(dgemm, "k");
  EXPECT_NEAR(correction.factor(gemm_call(100, 100, 400)), 2, 1e-9);
  EXPECT_NEAR(correction.factor(gemm_call(100, 25, 400)), 2, 1e-9);
  EXPECT_NEAR(correction.factor(gemm_call(8, 8, 100000)), 4, 1e-9);
}

TEST(Shapes, ASolveFromTheRightIsItsMirrorImage) {
  const Family dtrsm{Routine::trsm, ScalarType::d};
  const Call right{.routine = Routine::trsm, .from = From::right, .m = 64, .n = 1024};
  EXPECT_NEAR(with_slow(dtrsm, "m").factor(right), 4, 1e-9);
}

TEST(Shapes, TheUpperTriangleCountsAsFarAsTheFactorizationDoes) {
  const Family dposv{Routine::posv, ScalarType::d};
  const ShapeCorrection correction = with_slow(dposv, upper_triangle);
  Call call{.routine = Routine::posv, .triangle = Triangle::upper, .n = 1024, .k = 1};
  EXPECT_NEAR(correction.factor(call), 4, 1e-9);
  call.k = 257;
  EXPECT_NEAR(correction.factor(call), 2, 1e-9);
  call.k = 4096;
  EXPECT_NEAR(correction.factor(call), 1, 1e-9);
}

TEST(Shapes, ACorrectionFadesPastItsSamplesExceptForOneColumn) {
  const Family dgetrs{Routine::getrs, ScalarType::d};
  EXPECT_LT(with_slow(dgetrs, "n").factor(shaped_call(dgetrs, "n", 131072)), 2);
  EXPECT_NEAR(with_slow(dgetrs, one_column).factor(shaped_call(dgetrs, one_column, 131072)), 4,
              1e-9);
}

TEST(Shapes, ABlasThatCannotThreadALongInnerSizeLosesThoseCallsSooner) {
  const Model even = model_of(data_centre);
  HostProfile host = host_of(data_centre);
  host.blas["dgemm/k"] =
      slowed(dgemm, "k", 16, [&](const Call& call) { return even.host_cost(call).seconds; });
  const Model uneven(host, device_of(data_centre), data_centre.limits);
  EXPECT_EQ(choose(even, gemm_call(64, 64, 2048)).side, Side::cpu);
  EXPECT_EQ(choose(uneven, gemm_call(64, 64, 2048)).side, Side::gpu);
  EXPECT_EQ(choose(uneven, gemm_call(2048, 64, 64)).side, Side::cpu);
}

TEST(Shapes, ADeviceThatIsSlowAtOneShapeLosesOnlyThat) {
  const Model even = model_of(data_centre);
  DeviceProfile device = device_of(data_centre);
  device.calls["dgemm/m"] = slowed(dgemm, "m", 50, [&](const Call& call) {
    return even.device_cost(call, even.tiling(call)).seconds;
  });
  const Model uneven(host_of(data_centre), device, data_centre.limits);
  EXPECT_EQ(choose(even, gemm_call(8192, 512, 512)).side, Side::gpu);
  EXPECT_EQ(choose(uneven, gemm_call(8192, 512, 512)).side, Side::cpu);
  EXPECT_EQ(choose(uneven, gemm_call(512, 8192, 512)).side, Side::gpu);
}

}  // namespace
}  // namespace breakeven::testing

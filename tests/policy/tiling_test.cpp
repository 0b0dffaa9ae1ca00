#include "policy/tiling.hpp"

#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

#include <random>

namespace breakeven::testing {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

double bytes_where(const Call& call, bool Access::*use) {
  double elements = 0;
  for (const Access& access : accesses(call).of_matrices()) {
    elements += access.*use ? access.elements() : 0;
  }
  return elements * static_cast<double>(element_bytes(call.scalar));
}

void expect_sound(const Call& call, const Limits& limits, const Tiling& t) {
  EXPECT_LE(t.device_bytes, static_cast<double>(limits.device_bytes));
  EXPECT_GE(t.upload_bytes, bytes_where(call, &Access::read));
  EXPECT_DOUBLE_EQ(t.download_bytes, bytes_where(call, &Access::written));
  EXPECT_GE(t.steps, 1);
  EXPECT_TRUE(t.lead_in > 0 && t.lead_in <= 1) << t.lead_in;
  EXPECT_TRUE(t.lead_out > 0 && t.lead_out <= 1) << t.lead_out;
  EXPECT_TRUE(t.staging.team >= 1 && t.staging.team <= limits.threads) << t.staging.team;
  if (!spec_of(call).is_lapack() && !t.direct) {
    EXPECT_TRUE(t.tile_rows >= 1 && t.tile_rows <= t.block_rows) << t.tile_rows;
    EXPECT_TRUE(t.tile_cols >= 1 && t.tile_cols <= t.block_cols) << t.tile_cols;
    EXPECT_LE(t.block_rows * element_bytes(call.scalar), static_cast<Index>(limits.column_bytes));
  }
}

TEST(Tiling, IsSoundForEveryFamilyShapeAndBudget) {
  std::mt19937 random(1);
  const auto size = [&] { return 1 + static_cast<Index>(random() % (2U << random() % 19)); };
  std::array<int, family_count> fitted{};
  for (int round = 0; round < 200 && !HasFailure(); ++round) {
    for (const Family family : all_families()) {
      Call call = gemm_call(size(), size(), size(), family.scalar);
      call.routine = family.routine;
      call.vectors = family.call().vectors;
      call.from = round % 2 == 0 ? From::left : From::right;
      call.beta = round % 3;
      const Limits limits{.device_bytes = mebibyte << random() % 18, .threads = 1 + round % 20};
      SCOPED_TRACE(::testing::Message() << family.name() << " " << call.m << " " << call.n << " "
                                        << call.k << " in " << limits.device_bytes);
      const Tiling tiling = tile(call, limits);
      EXPECT_TRUE(tiling.fits || family.routine != Routine::gemm);
      if (tiling.fits) {
        expect_sound(call, limits, tiling);
        ++fitted.at(family.index());
      }
    }
  }
  for (const Family family : all_families()) {
    EXPECT_GT(fitted.at(family.index()), 50) << family.name();
  }
}

TEST(Tiling, EachOperandCrossesOnceIfMemoryAllows) {
  Call call = gemm_call(5003, 4001, 3001);
  EXPECT_EQ(tile(call, {}).upload_bytes, 8.0 * 3001 * (5003 + 4001));
  call.beta = 2;
  EXPECT_EQ(tile(call, {}).upload_bytes, 8.0 * (3001 * (5003 + 4001) + 5003 * 4001));
}

TEST(Tiling, AnOperandPassedTwiceCrossesOnce) {
  std::byte matrix{};
  Call call = gemm_call(3001, 3001, 2003);
  call.trans_b = Transpose::transpose;
  call.a = call.b = {&matrix, 3001};
  EXPECT_EQ(tile(call, {}).upload_bytes, 8.0 * 3001 * 2003);
  call.b.ld = 3002;
  EXPECT_FALSE(tile(call, {}).shared);
}

TEST(Tiling, CutsWhicheverSizeIsLong) {
  EXPECT_LT(tile(gemm_call(200'000, 100, 100), {}).tile_rows, 50'000);
  EXPECT_LT(tile(gemm_call(100, 200'000, 100), {}).tile_cols, 50'000);
  EXPECT_LT(tile(gemm_call(100, 100, 200'000), {}).depth, 50'000);
}

TEST(Tiling, ASmallCallIsOneStepOnOneThread) {
  const Tiling tiling = tile(gemm_call(100, 100, 100), {.threads = 64});
  EXPECT_EQ(tiling.steps, 1);
  EXPECT_EQ(tiling.staging.team, 1);
}

TEST(Tiling, AnyCallFitsADozenTimesItsOperands) {
  for (const Family family : all_families()) {
    const Call call = square_call(family, 1000);
    const auto budget = static_cast<std::size_t>(12 * operand_bytes(call));
    EXPECT_TRUE(tile(call, {.device_bytes = budget, .column_bytes = budget}).fits) << family.name();
  }
}

TEST(Tiling, NothingFitsAnEmptyBudget) {
  for (const Family family : all_families()) {
    EXPECT_FALSE(tile(square_call(family, 1000), {.device_bytes = 0}).fits) << family.name();
  }
}

TEST(Staging, ChunksNeverOutgrowASlot) {
  EXPECT_EQ(staging_for(1e12, {.threads = 6}).chunk_bytes, slot_bytes);
  EXPECT_EQ(staging_for(1e12, {.threads = 6}).team, 6);
  EXPECT_EQ(staging_for(1, {.chunk = 100 * mebibyte}).chunk_bytes, slot_bytes);
}

}  // namespace
}  // namespace breakeven::testing

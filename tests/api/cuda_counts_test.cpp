// The sizes that cuSOLVER can count, against the answers of version 12.0's own queries.
#include "cuda/counts.hpp"

#include <gtest/gtest.h>

namespace breakeven::cuda {
namespace {

constexpr Call product_with_q(Index m, Index n, Index k, From from = From::left) {
  return {.routine = Routine::ormqr, .from = from, .m = m, .n = n, .k = k};
}

TEST(Counts, TheBoundOnAProductWithQIsJustAboveTheVendorsCount) {
  struct Answer {
    Index order, k, width;
    double count;
  };
  for (const auto& [order, k, width, count] :
       {Answer{1000000, 2, 2, 258066880}, Answer{1000000, 1000, 1000, 1257578816},
        Answer{30000, 30000, 30000, 1823135808}, Answer{10000, 10000, 10000, 207755808},
        Answer{20000000, 100, 100, 2000101536}}) {
    EXPECT_GE(counts::reflection(order, k, width), count) << order << " x " << k;
    EXPECT_LE(counts::reflection(order, k, width), 1.01 * count) << order << " x " << k;
  }
}

TEST(Counts, CallsWhoseWorkSpaceTheVendorRefusesStayOnTheHost) {
  EXPECT_FALSE(can_count(product_with_q(35000, 35000, 35000)));
  EXPECT_FALSE(can_count(product_with_q(46000, 1, 46000)));
  EXPECT_FALSE(can_count(product_with_q(2, 10000000, 2)));
  EXPECT_FALSE(can_count(product_with_q(10000000, 2, 2, From::right)));
  EXPECT_FALSE(can_count({.routine = Routine::gesdd, .m = 4000000, .n = 300}));
  EXPECT_FALSE(can_count({.routine = Routine::gesdd, .m = 300, .n = 4000000}));
  EXPECT_FALSE(can_count({.routine = Routine::gels, .m = 100, .n = 100, .k = 10000000}));
}

TEST(Counts, TallAndNarrowCallsGoToTheDevice) {
  EXPECT_TRUE(can_count(product_with_q(30000, 30000, 30000)));
  EXPECT_TRUE(can_count({.routine = Routine::geqrf, .m = 46000, .n = 46000}));
  EXPECT_TRUE(can_count({.routine = Routine::gesdd, .m = 10000000, .n = 2}));
  EXPECT_TRUE(can_count({.routine = Routine::gesdd, .m = 2, .n = 10000000}));
  EXPECT_TRUE(can_count({.routine = Routine::gelsd, .m = 20000000, .n = 100, .k = 1}));
  EXPECT_TRUE(can_count({.routine = Routine::gels, .m = 4000000, .n = 300, .k = 1}));
}

}  // namespace
}  // namespace breakeven::cuda

#include "policy/keeping.hpp"

#include "routines/family.hpp"
#include "routines/keeping.hpp"

#include <gtest/gtest.h>

namespace breakeven {
namespace {

constexpr double bytes = 1 << 30;
constexpr double upload_seconds = 0.04;
constexpr double host_seconds = 0.015;
constexpr double device_seconds = 0.0005;

/// The time of 600 products with a matrix that is rewritten after every `period` of them, over
/// their time on the host. The rewrites themselves would dilute a loss, and are left out.
double share_of_hosts_time(int period) {
  constexpr int products = 600;
  Keeping policy;
  bool is_watched = false;
  bool is_copied = false;
  double seconds = 0;
  for (int product = 0; product < products; ++product) {
    if (is_watched && product % period == 0) {
      policy.end_version(bytes, upload_seconds);
      is_watched = is_copied = false;
    }
    if (!is_watched && policy.is_worth_watching(bytes)) {
      policy.begin_version();
      is_watched = true;
      seconds += Keeping::watching_seconds(bytes);
    }
    if (is_watched && !is_copied && policy.is_worth_copying(upload_seconds)) {
      is_copied = true;
      seconds += upload_seconds;
    }
    is_copied ? policy.note_served()
              : policy.pass_up(host_seconds - device_seconds, upload_seconds);
    seconds += is_copied ? device_seconds : host_seconds;
  }
  return seconds / (products * host_seconds);
}

TEST(Keeping, NoRhythmOfRewritesLosesMuch) {
  for (int period = 1; period <= 40; ++period) {
    EXPECT_LT(share_of_hosts_time(period), 1.04) << period;
  }
}

TEST(Keeping, LongerVersionsGainMore) {
  EXPECT_LT(share_of_hosts_time(10), 0.6);
  EXPECT_LT(share_of_hosts_time(30), 0.2);
  EXPECT_LT(share_of_hosts_time(600), 0.05);
}

TEST(Keeping, AnOperandThatGainsNothingIsNeverWatched) {
  Keeping policy;
  for (int call = 0; call < 1000; ++call) {
    policy.pass_up(0, upload_seconds);
  }
  EXPECT_FALSE(policy.is_worth_watching(least_kept_bytes));
}

TEST(Keeping, ACopyThatServesOneCallRepaysNothingHoweverSlowTheHostWas) {
  Keeping policy;
  policy.pass_up(100 * upload_seconds, upload_seconds);
  policy.begin_version();
  EXPECT_FALSE(policy.is_worth_copying(upload_seconds));
  policy.note_served();
  policy.end_version(bytes, upload_seconds);
  EXPECT_FALSE(policy.is_worth_watching(bytes));
}

TEST(Keeping, ASuccessVouchesForOneSuccessor) {
  Keeping first;
  first.pass_up(1, upload_seconds);
  first.begin_version();
  first.note_served();
  first.note_served();
  first.end_version(bytes, upload_seconds);
  EXPECT_TRUE(first.hand_on().is_worth_watching(bytes));
  EXPECT_FALSE(first.hand_on().is_worth_watching(bytes));
}

TEST(Keeping, OnlyLargeInputsOfProductsAndSubstitutionsQualify) {
  for (const Routine routine : {Routine::gemv, Routine::symv, Routine::trsv, Routine::gemm,
                                Routine::trsm, Routine::getrs, Routine::potrs}) {
    EXPECT_TRUE(may_keep(square_call({routine}, 2000), Slot::a)) << describe(routine).name();
    EXPECT_FALSE(may_keep(square_call({routine}, 1000), Slot::a)) << describe(routine).name();
  }
  EXPECT_FALSE(may_keep(square_call({Routine::trsm}, 2000), Slot::b));
  EXPECT_FALSE(may_keep(square_call({Routine::getrf}, 2000), Slot::a));
  EXPECT_FALSE(may_keep(square_call({Routine::gesdd}, 2000), Slot::a));
}

TEST(Keeping, AThinProductOfALargeMatrixIsNotTakenForASmallCall) {
  const Call thin{.m = 2000, .n = 2, .k = 2000};
  const Call square{.m = 300, .n = 300, .k = 300};
  EXPECT_LT(flops(thin), flops(square));
  EXPECT_GT(screened_flops(thin), screened_flops(square));
  EXPECT_EQ(screened_flops(square), flops(square));
}

}  // namespace
}  // namespace breakeven

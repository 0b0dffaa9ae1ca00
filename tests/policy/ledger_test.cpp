#include "policy/ledger.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

constexpr double start_up = 0.5;
constexpr bool behind = true;
constexpr bool in_process = false;

/// The number of such calls after which the device starts.
int calls_until_start(Ledger ledger, double host_seconds, double gain_seconds) {
  int calls = 0;
  for (; !ledger.justifies_start(); ++calls) {
    ledger.pass_up(host_seconds, gain_seconds);
  }
  return calls;
}

Ledger starting_at(double now) {
  Ledger ledger(start_up, behind);
  ledger.restart(now);
  return ledger;
}

TEST(Ledger, AFewLongCallsStartTheDeviceBeforeTheirGainHasPaidForIt) {
  EXPECT_EQ(calls_until_start({start_up, behind}, 1.0 / 32, 1.0 / 64), 3);
}

TEST(Ledger, AStartThatACallWaitsForMustFirstBePassedUpInFull) {
  EXPECT_EQ(calls_until_start({start_up, in_process}, 1.0 / 32, 1.0 / 64), 32);
}

TEST(Ledger, ShortCallsStartItOnlyByTheirGain) {
  EXPECT_EQ(calls_until_start({start_up, behind}, 1.0 / 2048, 1.0 / 4096), 2048);
}

TEST(Ledger, AComingCallCountsButIsNotKept) {
  const Ledger ledger(start_up, behind);
  EXPECT_TRUE(ledger.justifies_start(0.1, 0.09));
  EXPECT_FALSE(ledger.justifies_start(0.05, 0.04));
}

TEST(Ledger, AStartThatHasFailedMustBeEarnedAgain) {
  Ledger ledger(start_up, behind);
  ledger.pass_up(1, 1);
  ledger.restart(std::nullopt);
  EXPECT_EQ(calls_until_start(ledger, 1.0 / 32, 1.0 / 64), 3);
  EXPECT_EQ(ledger.wait_seconds(100), start_up);
}

TEST(Ledger, GainPassedUpBeforeAStartBehindTheProgramPaysForNoWait) {
  Ledger ledger(start_up, behind);
  ledger.pass_up(0.4, 0.4);
  EXPECT_EQ(ledger.wait_seconds(7, 0.25), 0.75);
}

TEST(Ledger, GainPassedUpPaysForAStartThatOnlyACallCanMake) {
  Ledger ledger(start_up, in_process);
  ledger.pass_up(0.5, 0.375);
  EXPECT_EQ(ledger.wait_seconds(7, 0.25), 0.375);
  EXPECT_EQ(ledger.left_of(0.25), 0);
}

TEST(Ledger, TheWaitShrinksAsTheStartGoesOnAndGrowsOnceItIsOverdue) {
  const Ledger ledger = starting_at(10);
  EXPECT_EQ(ledger.wait_seconds(10), start_up);
  EXPECT_EQ(ledger.wait_seconds(10.25), 0.25);
  EXPECT_EQ(ledger.wait_seconds(18), 2);
}

TEST(Ledger, ALoopStandsAsideForTheStartButOnlyOnceAndNotForAllOfASlowOne) {
  constexpr double call_seconds = 1.0 / 64;
  Ledger ledger = starting_at(0);
  std::vector<double> waits;
  double now = 0;
  while (now < 30) {
    if (call_seconds >= ledger.wait_seconds(now)) {
      now += waits.emplace_back(ledger.begin_wait(call_seconds));
    }
    ledger.pass_up(call_seconds, call_seconds);
    now += call_seconds;
  }
  EXPECT_EQ(waits, std::vector{start_up});
}

TEST(Ledger, ACallThatJoinsAStartWaitsForAtMostTwiceTheGainOrAWholeStart) {
  EXPECT_EQ(starting_at(0).begin_wait(0.1), start_up);
  EXPECT_EQ(starting_at(0).begin_wait(0.75), 1.5);
}

}  // namespace
}  // namespace breakeven::testing

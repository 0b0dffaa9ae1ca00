#include "cache/track_record.hpp"

#include "system/seat.hpp"
#include "tests/api/scoped_variable.hpp"
#include "tests/support/temporary_folder.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

constexpr Family potrf{Routine::potrf, ScalarType::d};
constexpr double start_up_seconds = 0.5;

class LastRun : public ::testing::Test {
 protected:
  /// This program, as if it had been launched long ago.
  static system::Program program() {
    system::Program program = system::Program::identify();
    program.launch -= std::chrono::seconds(60);
    return program;
  }

  static void run(double gain_seconds, const system::Program& as = program()) {
    cache::TrackRecord record(as, 1);
    record.count(potrf, gain_seconds, start_up_seconds);
    record.save(false, true);
  }

  static bool starts_at_launch(std::uint64_t setting = 1) {
    return cache::TrackRecord(program(), setting).gainers() == std::vector{potrf};
  }

  static bool waits() { return cache::TrackRecord(program(), 1).should_delay_start(); }

  TemporaryFolder folder_;
  ScopedVariable cache_{"XDG_CACHE_HOME", folder_.path()};
};

TEST_F(LastRun, AGainStartsTheNextAtLaunchAndNoneMakesItWait) {
  EXPECT_FALSE(starts_at_launch() || waits());
  run(2);
  EXPECT_TRUE(starts_at_launch() && !waits());
  run(0.1);
  EXPECT_TRUE(!starts_at_launch() && waits());
  run(2);
  EXPECT_TRUE(starts_at_launch() && !waits());
}

TEST_F(LastRun, OtherHardwareHasARecordOfItsOwn) {
  run(2);
  EXPECT_FALSE(starts_at_launch(2));
}

TEST_F(LastRun, CallsThatEndBeforeAnyStartCouldGainNothing) {
  system::Program brief = program();
  brief.launch += std::chrono::seconds(3600);
  run(2, brief);
  EXPECT_FALSE(starts_at_launch());
}

TEST_F(LastRun, AProgramThatChoosesItsOwnDeviceIsNotForestalled) {
  const system::Program launched = program();
  const ScopedVariable choice("CUDA_VISIBLE_DEVICES", "17");
  run(2, launched);
  EXPECT_FALSE(starts_at_launch());
}

TEST_F(LastRun, ForkedWorkersThatGainKeepTheirParentFromStartingEarly) {
  run(2);
  system::Program forked = program();
  forked.pid += 1;
  run(2, forked);
  run(2);
  EXPECT_TRUE(!starts_at_launch() && waits());
  EXPECT_FALSE(cache::TrackRecord(forked, 1).should_delay_start());
}

TEST(Seats, OnlySoManyAreTakenAtOnce) {
  const TemporaryFolder unique;
  const auto take = [&] { return system::Seat::take(unique.path(), 2); };
  auto first = take();
  const auto second = take();
  EXPECT_TRUE(first && second);
  EXPECT_FALSE(take());
  first.reset();
  EXPECT_TRUE(take());
}

}  // namespace
}  // namespace breakeven::testing

#include "policy/copy_sharing.hpp"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace breakeven {
namespace {

using namespace std::chrono_literals;
using Time = CopySharing::Time;
using Way = CopySharing::Way;

constexpr Index rows = 1024;
constexpr Index stride = 2000;
constexpr int columns = 1600;
constexpr int lead_in = 3 * CopySharing::window;

/// What a copy takes each way, and what the caller spends between two.
struct Pace {
  Time alone = 100us;
  Time shared = 20us;
  Time between = 0us;
};

class Sharing : public ::testing::Test {
 protected:
  /// Takes the first column of a row-major matrix to the start of the memory.
  StridedCopy gather() {
    return {ScalarType::s, rows, &memory_[4 * rows], stride, memory_.data(), 1};
  }

  /// Copies each column in turn, and returns how many were shared.
  int reorder(StridedCopy copy, const Pace& pace, int count = columns, Index step_bytes = 4) {
    int shared = 0;
    for (int column = 0; column < count; ++column) {
      const Way way = policy_.way_for(copy);
      const Time start = now_;
      now_ += way == Way::shared ? pace.shared : pace.alone;
      if (way != Way::untimed) {
        policy_.observe(start, now_);
        ++timed_;
      }
      now_ += pace.between;
      shared += way == Way::shared ? 1 : 0;
      copy.from += copy.to_stride == 1 ? step_bytes : 0;
      copy.to += copy.to_stride == 1 ? 0 : step_bytes;
    }
    return shared;
  }

  std::vector<std::byte> memory_ = std::vector<std::byte>(4 * (rows + 2) * stride);
  CopySharing policy_;
  Time now_{};
  int timed_ = 0;
};

TEST_F(Sharing, TakesOverAReorderingInEitherDirection) {
  EXPECT_EQ(reorder(gather(), {}), columns - lead_in);
  EXPECT_EQ(reorder({ScalarType::s, rows, memory_.data(), 1, &memory_[4 * rows], stride}, {}),
            columns - lead_in);
}

TEST_F(Sharing, IgnoresCopiesThatDoNotWalkThroughOneMatrix) {
  EXPECT_EQ(reorder(gather(), {}, 500, 0), 0);
  EXPECT_EQ(reorder(gather(), {}, 500, 8), 0);
  EXPECT_EQ(timed_, 0);
}

TEST_F(Sharing, LeavesOverlapsOddStridesAndShortCopiesToTheLibrary) {
  std::vector<StridedCopy> copies(6, gather());
  copies[0].to = &memory_[4 * (rows + stride)];
  copies[1].from_stride = -stride;
  copies[2].from_stride = 0;
  copies[3].from_stride = 1;
  copies[4].to_stride = 2;
  copies[5].count = StridedCopy::shortest_shared - 1;
  for (const StridedCopy& copy : copies) {
    EXPECT_EQ(reorder(copy, {}), 0);
  }
  EXPECT_EQ(timed_, 0);
}

TEST_F(Sharing, StopsTimingCopiesThatAreAlreadyFast) {
  EXPECT_EQ(reorder(gather(), {.alone = 2us, .shared = 1us}), 0);
  EXPECT_EQ(timed_, CopySharing::window);
}

TEST_F(Sharing, LeavesTheCoresToACallerThatComputesBetweenCopies) {
  EXPECT_EQ(reorder(gather(), {.between = 300us}), 0);
}

TEST_F(Sharing, GoesOnOnceSharedCopiesAreShorterThanTheGaps) {
  EXPECT_EQ(reorder(gather(), {.between = 40us}), columns - lead_in);
}

TEST_F(Sharing, LosesLittleWhereItDoesNotPay) {
  const Pace busy{.shared = 900us};
  constexpr int matrices = 50;
  int shared = 0;
  for (int i = 0; i < matrices; ++i) {
    shared += reorder(gather(), busy);
  }
  EXPECT_GT(shared, CopySharing::window);
  EXPECT_LT(now_, matrices * columns * busy.alone * 103 / 100);
}

TEST_F(Sharing, GivesWayWhileTheMachineIsBusyAndThenReturns) {
  for (int i = 0; i < 20; ++i) {
    reorder(gather(), {});
  }
  const Pace busy{.shared = 900us};
  const Time lost = reorder(gather(), busy) * (busy.shared - busy.alone);
  EXPECT_LE(lost, CopySharing::most_credit + 2 * CopySharing::window * busy.shared);
  for (int i = 0; i < 5; ++i) {
    reorder(gather(), {});
  }
  EXPECT_EQ(reorder(gather(), {}), columns - lead_in);
}

}  // namespace
}  // namespace breakeven

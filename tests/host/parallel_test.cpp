#include "system/parallel.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <thread>
#include <vector>

namespace breakeven::testing {
namespace {

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(ParallelFor, RunsEachNumberOnceAndTheFirstOnItsCaller) {
  // The pauses fall on both sides of the moment at which idle threads end.
  for (int round = 0; round < 300; ++round) {
    std::vector<int> runs(static_cast<std::size_t>(round % 9));
    const std::thread::id caller = std::this_thread::get_id();
    system::parallel_for(std::ssize(runs), 1 + round % 5, [&](Index i) {
      runs[i] += i > 0 || std::this_thread::get_id() == caller ? 1 : 0;
    });
    ASSERT_EQ(std::ranges::count(runs, 1), std::ssize(runs));
    std::this_thread::sleep_for(std::chrono::microseconds(3 * round));
  }
}

TEST(ParallelFor, PassesOnAnException) {
  const auto fail = [](Index i) {
    if (i == 7) {
      throw std::range_error("seven");
    }
  };
  EXPECT_THROW(system::parallel_for(20, 4, fail), std::range_error);
  EXPECT_NO_THROW(system::parallel_for(7, 4, fail));
}

TEST(ParallelFor, LeavesNoThreadBehind) {
  const std::ptrdiff_t before = thread_count();
  system::parallel_for(64, 32,
                       [](Index) { std::this_thread::sleep_for(std::chrono::milliseconds(5)); });
  for (int waited = 0; waited < 30000 && thread_count() > before; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_LE(thread_count(), before);
}

}  // namespace
}  // namespace breakeven::testing

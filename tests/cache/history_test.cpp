#include "cache/history.hpp"

#include "cache/history_files.hpp"
#include "tests/support/temporary_folder.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace breakeven::testing {
namespace {

namespace fs = std::filesystem;

class Remembering : public ::testing::Test {
 protected:
  /// Has a run see that calls with these keys take the host 5 times as long as estimated.
  static void learn(cache::History& history, std::uint64_t first, std::uint64_t count = 1) {
    for (std::uint64_t key = first; key < first + count; ++key) {
      history.observe(key, {.cpu = {.basis_seconds = 1, .is_presumed = true}}, 5, Method::any);
    }
  }

  void learn_and_save(std::uint64_t first, std::uint64_t count = 1) const {
    cache::History history(file_);
    learn(history, first, count);
    history.save();
  }

  [[nodiscard]] bool recalls(std::uint64_t key) const {
    return cache::History(file_).experience(key).correction().cpu == 5;
  }

  TemporaryFolder folder_;
  fs::path file_ = folder_.path() / "history" / "calls";
};

TEST_F(Remembering, RunsThatOverlapBothAddToTheFile) {
  cache::History first(file_);
  learn(first, 1);
  first.change_gauge([](Gauge& gauge) { gauge.memory_bytes = 77; });
  cache::History second(file_);
  learn(second, 2);
  first.save();
  second.save();
  EXPECT_TRUE(recalls(1) && recalls(2));
  EXPECT_FALSE(recalls(3));
  EXPECT_EQ(cache::History(file_).gauge().memory_bytes, 77U);
}

TEST_F(Remembering, ARunThatLearnsNothingWritesNothing) {
  cache::History history(file_);
  EXPECT_FALSE(history.experience(1).correction().cpu);
  history.save();
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

TEST_F(Remembering, AFileWithAnyByteChangedOrMissingIsLearnedAgain) {
  learn_and_save(1);
  const auto size = static_cast<std::streamoff>(fs::file_size(file_));
  for (std::streamoff place = 0; place < size; ++place) {
    std::fstream bytes(file_, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = bytes.seekg(place).get();
    bytes.seekp(place).put(static_cast<char>(byte ^ 0x40)).flush();
    ASSERT_FALSE(recalls(1)) << place;
    learn_and_save(1);
    fs::resize_file(file_, place);
    ASSERT_FALSE(recalls(1)) << place;
    learn_and_save(1);
    ASSERT_TRUE(recalls(1));
  }
}

TEST_F(Remembering, AnOldFileIsPassedOver) {
  learn_and_save(1);
  fs::last_write_time(file_,
                      fs::last_write_time(file_) - cache::history_life - std::chrono::hours(1));
  EXPECT_FALSE(recalls(1));
}

TEST_F(Remembering, AFileThatCannotBeWrittenIsNoError) {
  fs::create_directories(file_);
  learn_and_save(1);
  EXPECT_FALSE(recalls(1));
  EXPECT_EQ(std::distance(fs::directory_iterator(file_.parent_path()), {}), 1);
}

TEST_F(Remembering, TheEntriesAndTheFilesAreBounded) {
  learn_and_save(0, cache::History::most_entries);
  const std::uintmax_t full = fs::file_size(file_);
  learn_and_save(10000, 500);
  EXPECT_EQ(fs::file_size(file_), full);
  for (int number = 0; number < 200; ++number) {
    cache::write_history(file_.string() + std::to_string(number), "");
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(file_.parent_path()), {}), 128);
}

}  // namespace
}  // namespace breakeven::testing

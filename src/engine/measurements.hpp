#pragma once

#include "calibration/store.hpp"
#include "system/marks.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>

namespace breakeven::engine {

/// The profile in memory, kept in step with its store. Thread-safe.
class Measurements {
 public:
  /// The right to calibrate. It waits for any other process that is doing so, and takes in what
  /// has been saved. One thread has it at a time.
  ///
  /// A rank waits far longer than `wait_seconds`: its job cannot go on without the rank that is
  /// measuring, and whatever it did meanwhile would disturb the timings.
  class Turn {
   public:
    Turn(Measurements& owner, double wait_seconds, bool thorough);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    /// False if the wait ran out.
    [[nodiscard]] bool held() const { return lock_.held(); }

    /// Whether this is a rank, and another has just saved what need not be measured again.
    [[nodiscard]] bool follows_another() const { return follows_another_; }

   private:
    Measurements& owner_;
    calibration::FileLock lock_;
    bool follows_another_;
  };

  /// Throws ProfileError if `named` is damaged.
  Measurements(const std::filesystem::path& named, const std::optional<system::Rank>& rank);

  [[nodiscard]] const calibration::Store& store() const { return store_; }
  [[nodiscard]] Profile profile() const;

  /// Grows with every change.
  [[nodiscard]] unsigned version() const { return version_.load(std::memory_order_acquire); }

  /// Has a rank sleep while another on its node has a Turn, and take in what has been saved. It
  /// is cheap to call often. For one thread at a time.
  void follow();

  /// Keeps `entries` even if they cannot be saved; problem() then says why.
  void add(const Profile& entries);

  /// Empty if the file was last read and saved without trouble.
  [[nodiscard]] std::string problem() const;

 private:
  /// Returns whether this is a rank, and the file has changed since it was last read or saved.
  bool reload();

  calibration::Store store_;
  std::optional<system::Marks> marks_;  ///< Only a rank has them.
  /// Cleared once a wait has run out, so that a stopped process holds up a job only once.
  std::atomic<bool> is_patient_;
  std::chrono::steady_clock::time_point next_look_;
  mutable std::mutex mutex_;
  std::filesystem::file_time_type seen_write_;
  Profile profile_;
  std::string problem_;
  std::atomic<unsigned> version_{0};
};

}  // namespace breakeven::engine

#pragma once

#include "calibration/store.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>

namespace breakeven::dispatch {

/// The profile in memory, kept in step with its store. Thread-safe.
class Measurements {
 public:
  /// `in_job` is for a rank of a job. Throws ProfileError if `named` is damaged.
  Measurements(const std::filesystem::path& named, bool in_job);

  [[nodiscard]] const calibration::Store& store() const { return store_; }
  [[nodiscard]] Profile profile() const;

  /// Grows with every change.
  [[nodiscard]] unsigned version() const { return version_.load(std::memory_order_acquire); }

  /// Takes the store's lock. A rank waits far longer than `wait_seconds`: its job cannot go on
  /// without the rank that is measuring, and whatever it did meanwhile would disturb the timings.
  [[nodiscard]] calibration::FileLock lock(double wait_seconds, bool thorough) const;

  /// Takes in what other processes have saved, after waiting for `lock`. True for a rank if there
  /// was anything new, which it then need not measure again.
  bool catch_up(const calibration::FileLock& lock);

  /// Both steps, for a rank that has nothing to measure. It is cheap to call often, and creates
  /// no file. For one thread at a time.
  void follow();

  /// Keeps `entries` even if they cannot be saved; problem() then says why.
  void add(const Profile& entries);

  /// Empty if the file was last read and saved without trouble.
  [[nodiscard]] std::string problem() const;

 private:
  calibration::Store store_;
  bool in_job_;
  /// Cleared once a wait has run out, so that a stopped process holds up a job only once.
  std::atomic<bool> is_patient_;
  std::chrono::steady_clock::time_point next_look_;
  mutable std::mutex mutex_;
  std::filesystem::file_time_type seen_write_;
  Profile profile_;
  std::string problem_;
  std::atomic<unsigned> version_{0};
};

}  // namespace breakeven::dispatch

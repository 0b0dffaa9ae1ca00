#pragma once

#include "calibration/store.hpp"

#include <atomic>
#include <mutex>
#include <string>

namespace breakeven::cache {

/// The profile in memory, kept in step with its store. Thread-safe.
class Measurements {
 public:
  /// The right to calibrate, for one thread at a time.
  struct Turn {
    calibration::FileLock lock;
    /// Whether another process has saved measurements since this one last looked.
    bool has_news;
  };

  /// Throws ProfileError if `named` is damaged.
  explicit Measurements(const std::filesystem::path& named);

  [[nodiscard]] const calibration::Store& store() const { return store_; }
  [[nodiscard]] Profile profile() const;

  /// Grows with every change.
  [[nodiscard]] unsigned version() const { return version_.load(std::memory_order_acquire); }

  /// Waits for any other process that is calibrating, and takes in what has been saved.
  [[nodiscard]] Turn take_turn(double wait_seconds);

  /// Keeps `entries` even if they cannot be saved; problem() then says why.
  void add(const Profile& entries);

  /// Empty if the file was last read and saved without trouble.
  [[nodiscard]] std::string problem() const;

 private:
  bool reload();

  calibration::Store store_;
  mutable std::mutex mutex_;
  std::filesystem::file_time_type seen_write_;
  Profile profile_;
  std::string problem_;
  std::atomic<unsigned> version_{0};
};

}  // namespace breakeven::cache

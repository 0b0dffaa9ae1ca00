#pragma once

#include "system/descriptor.hpp"

#include <breakeven/profile.hpp>

#include <filesystem>
#include <optional>

namespace breakeven::calibration {

/// An advisory lock that processes share through a file.
class FileLock {
 public:
  /// Waits at most `wait_seconds`. Where no lock can be made at all, as in a read-only folder,
  /// there is nobody to wait for, and it counts as held.
  FileLock(const std::filesystem::path& file, double wait_seconds);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  [[nodiscard]] bool held() const { return held_; }

 private:
  system::Descriptor descriptor_;
  bool held_ = true;
};

/// Where profiles are read from and saved to.
class Store {
 public:
  /// `named` is a file, a folder of them, or empty for the user's cache. A folder that cannot be
  /// written is topped up from the cache.
  explicit Store(const std::filesystem::path& named);

  /// A file that the user named and that cannot be read throws ProfileError; a damaged cache, or
  /// a file that is not there yet, counts as empty.
  [[nodiscard]] Profile load() const;

  /// Merges `entries` into what the file holds now. Throws ProfileError, and never overwrites a
  /// damaged file that the user named.
  void save(const Profile& entries) const;

  /// Held while calibrating, so that processes neither repeat nor disturb each other's timings.
  [[nodiscard]] FileLock lock(double wait_seconds) const;

  /// The file that is written; empty if there is nowhere to save.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

 private:
  [[nodiscard]] Profile load_own_file() const;

  std::filesystem::path folder_;
  std::filesystem::path file_;
  bool file_is_cache_ = false;
};

}  // namespace breakeven::calibration

#pragma once

#include "policy/learning.hpp"

#include <mutex>
#include <string>
#include <unordered_map>

namespace breakeven::cache {

/// What real calls have shown on one machine, in this run and earlier ones. Thread-safe.
class History {
 public:
  static constexpr std::size_t most_entries = 1024;

  /// `file` is read on first need. If it is empty, nothing outlasts this object.
  explicit History(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] Experience experience(std::uint64_t key);

  /// As Experience::observe().
  void observe(std::uint64_t key, const Plan& plan, double seconds, Method ran);

  /// Counts a call on the host that a good device would have sped up. If that earns the device a
  /// second chance, forgets its times for calls of this key, and returns true.
  bool grants_second_chance(std::uint64_t key, double host_seconds);

  [[nodiscard]] Gauge gauge();

  template <class Change>
  void change_gauge(const Change& change) {
    const auto lock = loaded();
    change(gauge_);
    has_changed_ = true;
  }

  /// Adds to the file, if anything is new.
  void save();

 private:
  struct Entry {
    Experience experience{};
    /// When a call last added to it, in seconds of the system's clock.
    std::int64_t time = 0;
  };

  std::unique_lock<std::mutex> loaded();
  /// Needs the mutex. Of two entries the newer is kept.
  void merge_file();

  const std::string file_;
  std::mutex mutex_;
  bool is_loaded_ = false;
  bool has_changed_ = false;
  Gauge gauge_;
  SecondChance second_chance_;
  std::unordered_map<std::uint64_t, Entry> entries_;
};

}  // namespace breakeven::cache

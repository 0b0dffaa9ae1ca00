#pragma once

#include "routines/family.hpp"
#include "system/program.hpp"

#include <mutex>

namespace breakeven::cache {

/// This process's program: as the drop-in saw it at launch, or else as it is at the first call.
const system::Program& this_program();

/// Whether starting the device has paid for this program, and so when its next run should.
/// Thread-safe.
class TrackRecord {
 public:
  /// A device that starts behind the program still costs it time, mostly as it ends.
  static constexpr double least_gain_seconds = 0.25;

  /// `setting` stands for the machine and the options. Runs with another have no bearing.
  TrackRecord(const system::Program& program, std::uint64_t setting);

  /// The families that gained in the last run. Empty unless that gained enough.
  [[nodiscard]] std::vector<Family> gainers() const;

  /// Whether the last start was for nothing, or the program's forked workers need the device.
  [[nodiscard]] bool should_delay_start() const;

  /// Counts what a call that has just ended gained, or would have on a device that was ready.
  void count(Family family, double gain_seconds, double start_up_seconds);

  /// For a family whose gain rested on a presumption that has proved wrong.
  void discount(Family family);

  /// Leaves the verdict for the next run. `has_tried` is whether this one began to start the
  /// device.
  void save(bool is_device_absent, bool has_tried) const;

 private:
  [[nodiscard]] bool is_forked() const;
  [[nodiscard]] std::string marker(const char* extension) const;
  [[nodiscard]] double total_seconds() const;

  system::Program program_;
  std::string setting_;
  std::uint64_t key_;
  mutable std::mutex mutex_;
  std::array<double, family_count> gain_seconds_{};
  bool has_told_parent_ = false;
};

}  // namespace breakeven::cache

#pragma once

#include <optional>

namespace breakeven {

/// The gain that a program has passed up because a device was not ready. It says when to start the
/// device, and how long a call may wait for it. It reads no clock: `now` is in seconds from any
/// fixed moment.
class Ledger {
 public:
  /// Shorter calls are so common that only their gain can start a device, and not their time.
  static constexpr double least_counted_seconds = 1e-3;
  /// A program that has spent this long in calls that a device would speed up probably has more.
  static constexpr double early_host_seconds = 0.08;

  /// A loop that has passed up some gain will probably pass up this many times as much.
  static constexpr double loop_weight = 4;

  /// Unless the device `starts_behind` the program, a call has to wait for all of the start.
  Ledger(double start_up_seconds, bool starts_behind)
      : start_up_seconds_(start_up_seconds), starts_behind_(starts_behind) {}

  [[nodiscard]] bool has_begun() const { return began_.has_value(); }

  /// Counts a call that took the host this long, and that a ready device would have shortened.
  void pass_up(double host_seconds, double gain_seconds);

  /// Whether the calls so far, with a coming one, are reason to start the device.
  [[nodiscard]] bool justifies_start(double host_seconds = 0, double gain_seconds = 0) const;

  /// Begins a new count, as the device begins to start or, with no time, has stopped.
  void restart(std::optional<double> now);

  /// What a call must gain to wait for the rest of the start, and for `loading_seconds` after it.
  ///
  /// Beside a busy BLAS the start is held up, or slows the BLAS. So the gain that
  /// has been passed up during the start counts towards the wait of one call.
  [[nodiscard]] double wait_seconds(double now, double loading_seconds = 0) const;

  /// What a call must gain to pay for a step that nothing else will take, such as the last of a
  /// start. Those before it have paid their part.
  [[nodiscard]] double left_of(double step_seconds) const;

  /// Notes that a call with this gain waits for a start that is under way, and returns how long it
  /// may. What is left of a start is a guess, and one from a cold disk takes many times as long.
  /// One that has found no idle core may hardly have begun.
  double begin_wait(double gain_seconds);

 private:
  double start_up_seconds_;
  bool starts_behind_;
  double host_seconds_ = 0;
  double gain_seconds_ = 0;
  std::optional<double> began_;
  bool has_waited_ = false;
};

}  // namespace breakeven

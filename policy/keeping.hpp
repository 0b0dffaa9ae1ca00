#pragma once

#include <algorithm>

namespace breakeven {

/// When to watch an operand that calls only read, and when to copy it to a device. Each step is
/// taken once the gain that calls have passed up would have paid for it. It reads no clock.
///
/// A version of the operand lasts from the start of a watch until a change, or the loss of its
/// copy.
class Keeping {
 public:
  /// What a watch may cost: protecting and releasing small pages, and the start of a rewrite.
  [[nodiscard]] static double watching_seconds(double bytes) { return 4e-3 + bytes / 50e9; }

  [[nodiscard]] bool is_worth_watching(double bytes) const {
    return has_repaid_ || passed_up_ >= caution_ * watching_seconds(bytes);
  }

  /// For a call that is about to run, in a version that has begun. The version's first call says
  /// nothing of whether there will be a second.
  [[nodiscard]] bool is_worth_copying(double upload_seconds) const {
    return has_repaid_ || (passed_up_ > 0 && passed_up_ + last_gain_ >= upload_seconds);
  }

  /// Counts a call that a copy would have shortened by this much. No more than the upload is owed
  /// to the copy, however slow the host was, since the device could have had the call without one.
  void pass_up(double gain_seconds, double upload_seconds) {
    last_gain_ = std::min(gain_seconds, upload_seconds);
    passed_up_ += last_gain_;
  }

  /// Counts a call that a copy did shorten.
  void note_served() { earned_ += last_gain_; }

  /// Only what is passed up from now on is known to be of one unchanged matrix.
  void begin_version() { passed_up_ = earned_ = 0; }

  /// After one that repaid its watch and its upload the next is copied at once. After any other,
  /// four times as much must be passed up before the next try.
  void end_version(double bytes, double upload_seconds) {
    has_repaid_ = earned_ >= watching_seconds(bytes) + upload_seconds;
    caution_ = has_repaid_ ? 1 : 4 * caution_;
    begin_version();
  }

  /// For a new operand that seems to take this one's place. A success vouches for only one.
  [[nodiscard]] Keeping hand_on() {
    Keeping next = *this;
    next.begin_version();
    has_repaid_ = false;
    return next;
  }

 private:
  double passed_up_ = 0;
  double last_gain_ = 0;
  double earned_ = 0;
  double caution_ = 1;
  bool has_repaid_ = false;
};

}  // namespace breakeven

#pragma once

#include "policy/choose.hpp"

#include <array>
#include <cstdint>

namespace breakeven {

/// Calls of one family with similar flops, shape and memory share a key, and learn together.
std::uint64_t learning_key(const Call& call);

/// The last three ratios of measured to predicted time. Their median ignores one outlier.
struct Ratios {
  std::array<double, 3> recent{1, 1, 1};
  /// Of calls that have been timed, up to three.
  std::uint64_t count = 0;

  [[nodiscard]] double median() const;
};

/// The part of an Experience that holds for later runs too.
struct Lessons {
  Ratios cpu{};
  std::array<Ratios, most_methods> gpu{};
  double fall_back_share = 0;
  /// Of the device's slow calls that have been passed over, since it last kept its promise.
  double excused_seconds = 0;
  /// What those came to, the last time that it then did. A retry of the host costs as much again.
  double return_seconds = 0;
};

/// What real calls of one kind have shown about the model.
class Experience {
 public:
  /// The share of the time spent on calls that may be lost to retrying the losing side.
  static constexpr double retry_share = 0.02;
  /// A side is retried if calibration or experience has it within this factor of the winner.
  static constexpr double near_factor = 2;
  /// A host that has yet to be timed is tried once from further behind, and sooner: until then,
  /// only the model says that the device is no loss. So is a device that has only an estimate, or
  /// whose lead is within the spread.
  static constexpr double first_look_factor = 3;
  static constexpr double first_look_share = 0.25;
  /// The model errs mostly on short calls, and a look at a long one would be felt.
  static constexpr double longest_first_look_seconds = 5e-3;

  /// After a call on the host, a BLAS's threads may spin on every core for 130 ms, and hold up the
  /// staging. A device that was judged by those calls would never be left alone long enough
  /// to win, so one that promises much is excused for this long.
  static constexpr double settling_seconds = 0.16;

  /// What remains of the share that fell back after each call that does not try the method. So it
  /// is tried again within a few hundred calls, in case the matrices have changed.
  static constexpr double fall_back_memory = 127.0 / 128;

  Experience() = default;
  explicit Experience(const Lessons& lessons) : lessons_(lessons) {}

  [[nodiscard]] const Lessons& lessons() const { return lessons_; }
  [[nodiscard]] Correction correction() const;

  /// `plan`, or its other side if a retry is due. `plan` was made with `used`.
  [[nodiscard]] Plan with_retry(Plan plan, const Correction& used) const;

  /// Takes in a call that ran as `plan` says, with nothing redone. Its time leaves out the moves of
  /// resident matrices. `ran` is the method that gave the result.
  void observe(const Plan& plan, const Correction& used, double measured_seconds,
               Method ran = Method::any);

 private:
  [[nodiscard]] bool is_first_look(const Plan& plan) const;
  bool excuses(const Plan& plan, double measured_seconds);

  Lessons lessons_;
  double retry_credit_seconds_ = 0;
  /// The device's, in a row and since the last call on the host.
  int calls_as_promised_ = 0;
  int slow_calls_in_a_row_ = 0;
  std::optional<Side> last_side_;
  /// What a retry cost in credit, if it only warmed its side up and is to be repeated.
  std::optional<double> unfinished_retry_;
};

}  // namespace breakeven

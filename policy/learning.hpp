#pragma once

#include "policy/choose.hpp"

#include <array>
#include <cstdint>

namespace breakeven {

/// Calls of one family with similar flops, shape and memory share a key, and learn together.
std::uint64_t learning_key(const Call& call);

/// The share of the time spent on calls that may be lost to trying a side that is thought slower.
inline constexpr double exploring_share = 0.02;

/// When to try again a device that was found slow or missing, perhaps only because the machine was
/// busy. The first chance is priced at what a start behind the program costs it, and each later one
/// higher.
struct SecondChance {
  double credit_seconds = 0;
  double price_seconds = 0.04;

  /// Counts a call that a good device would have sped up.
  bool is_due_after(double host_seconds);
};

/// The last three ratios of measured to predicted time, or zeros until a call has been timed.
using Ratios = std::array<double, 3>;

/// The part of an Experience that holds for later runs too.
struct Lessons {
  Ratios cpu{};
  std::array<Ratios, most_methods> gpu{};
  double fall_back_share = 0;
};

/// What real calls of one kind have shown about the model. A side is judged by the median of its
/// ratios, which ignores one outlier, but by the least of them while it settles.
class Experience {
 public:
  /// A side is retried if the model or experience has it within this factor of the winner. One that
  /// has never been timed may be behind by the winner's time again.
  static constexpr double near_factor = 2;

  /// After a change of side, the host wakes its threads and fills its caches. The device may load
  /// kernels, and for 130 ms the BLAS's threads may spin on every core and hold up its transfers.
  static constexpr double settling_seconds(Side side) { return side == Side::cpu ? 2e-3 : 0.16; }

  Experience() = default;
  explicit Experience(const Lessons& lessons) : lessons_(lessons) {}

  [[nodiscard]] const Lessons& lessons() const { return lessons_; }
  [[nodiscard]] Correction correction() const;

  /// Returns `plan`, or its other side if the budget for exploring pays for that.
  [[nodiscard]] Plan with_retry(Plan plan) const;

  /// Takes in a call that ran as `plan` says. Its time leaves out the moves of resident matrices.
  /// `ran` is the method that gave the result.
  void observe(const Plan& plan, double seconds, Method ran = Method::any);

 private:
  [[nodiscard]] std::optional<double> ratio(const Ratios& ratios, Side side) const;

  Lessons lessons_;
  double credit_seconds_ = 0;
  std::int64_t calls_ = 0;
  std::optional<Side> last_side_;
  /// The time of the last call, and of those before it since the change of side.
  double last_seconds_ = 0;
  double seconds_before_last_ = 0;
};

}  // namespace breakeven

#pragma once

#include "routines/family.hpp"

#include <array>

namespace breakeven {

/// Decides when a family that has no model is worth measuring, from the calls that ran on the
/// host meanwhile.
class Demand {
 public:
  /// Shorter calls have too little to gain to justify a probe, however many there are.
  static constexpr double least_counted_seconds = 1e-3;
  /// Any CPU does this many well within that time. A call of no more that takes longer was waiting
  /// for a core, as a BLAS's threads may do in every call on a busy machine.
  static constexpr double never_counted_flops = 1e5;
  /// The time spent in a family must be this many times the cost of measuring it.
  static constexpr double dwarfing = 3;

  void observe(const Call& call, double seconds);

  /// Whether the time spent so far, with `coming_seconds` more, justifies `cost_seconds`.
  [[nodiscard]] bool justifies(Family family, double coming_seconds, double cost_seconds) const;

  /// Starts counting anew after an attempt to measure. If another is needed, it costs double.
  void forget(Family family);

  /// Calls of up to this many flops are known to be too short to count.
  [[nodiscard]] double uncounted_flops(Family family) const {
    return entries_[family.index()].uncounted_flops;
  }

 private:
  struct Entry {
    double seconds = 0;
    double uncounted_flops = never_counted_flops;
    double reluctance = 1;
  };

  std::array<Entry, family_count> entries_{};
};

}  // namespace breakeven

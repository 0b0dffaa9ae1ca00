#pragma once

#include <breakeven/decision.hpp>
#include <breakeven/profile.hpp>
#include <breakeven/view.hpp>

#include <chrono>
#include <functional>
#include <vector>

namespace breakeven::calibration {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return Seconds(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// `values` must not be empty.
double median(std::vector<double> values);

/// The median of some times, which must not be empty, and their spread.
Sample summarize(double work, std::vector<double> seconds);

/// How hard a probe tries.
struct Effort {
  /// The time box of one routine's square calls on one side. Its other shapes add about half.
  double box_seconds = 0;
  int repetitions = 0;
};

inline constexpr Effort quick{0.1, 5};
inline constexpr Effort thorough{0.6, 9};

/// Times `run` up to `repetitions` times, stopping early once `allowed_seconds` are spent.
/// `run` returns the time that counts.
Sample repeat(double work, int repetitions, double allowed_seconds,
              const std::function<double()>& run);

/// The next sample of `curve`. One that is far slower than the last predicts is measured again
/// after a pause: a BLAS's threads spin for a while after it is loaded or called, and meanwhile
/// another pool's barriers wait for whole time slices.
Sample outlast_stall(const Curve& curve, const std::function<Sample()>& measure);

/// What trying one size cost.
struct Trial {
  double set_up_seconds = 0;
  double run_seconds = 0;  ///< Of one run.
  int runs = 0;
};

struct Sizes {
  Index first = 8;
  Index largest = 4096;
  double step = 2;  ///< The ratio of each to the one before. All are even.
  /// The slowest that time is expected to grow, as a power of the size.
  double least_power = 2;
};

/// Tries growing sizes while the next is expected to fit the time box.
/// `attempt` gets the size and the time that its repetitions may take.
void sweep(double box_seconds, const Sizes& sizes,
           const std::function<Trial(Index, double)>& attempt);

}  // namespace breakeven::calibration

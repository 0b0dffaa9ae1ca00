#include "diagnosis/statistics.hpp"

#include "calibration/timing.hpp"

#include <cmath>
#include <numeric>

namespace breakeven::diagnosis {

Timing timing_of(const std::vector<double>& seconds) {
  constexpr double clock_tick = 1e-12;
  const auto count = static_cast<double>(seconds.size());
  const double mean = std::accumulate(seconds.begin(), seconds.end(), 0.0) / count;
  double squares = 0;
  for (const double value : seconds) {
    squares += (value - mean) * (value - mean);
  }
  return {std::max(calibration::median(seconds), clock_tick),
          count > 1 && mean > 0 ? std::sqrt(squares / (count - 1)) / mean : 0,
          static_cast<int>(seconds.size())};
}

Timing time_runs(int runs, const std::function<double()>& run) {
  constexpr int fewest_runs = 3;
  constexpr double box_seconds = 0.1;
  run();
  const calibration::Stopwatch clock;
  std::vector<double> seconds;
  do {
    seconds.push_back(run());
  } while (std::ssize(seconds) < runs &&
           (std::ssize(seconds) < fewest_runs || clock.seconds() < box_seconds));
  return timing_of(seconds);
}

}  // namespace breakeven::diagnosis

#include "calibration/timing.hpp"

#include "policy/curve.hpp"
#include "routines/call.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

namespace breakeven::calibration {
namespace {

/// More digits than were measured would only make a profile slower to load.
double rounded(double value, int digits) {
  const double scale = std::pow(10, digits - 1 - std::floor(std::log10(std::max(value, 1e-12))));
  return std::round(value * scale) / scale;
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Sample summarize(double work, std::vector<double> seconds) {
  constexpr double clock_tick = 1e-9;
  const double middle = std::max(median(seconds), clock_tick);
  for (double& value : seconds) {
    value = std::abs(value - middle);
  }
  return {work, rounded(middle, 4), rounded(median(seconds) / middle, 2)};
}

Sample repeat(double work, int repetitions, double allowed_seconds,
              const std::function<double()>& run) {
  std::vector<double> seconds;
  const Stopwatch clock;
  // A run that is already too long to repeat has drowned its own warm-up.
  const double first = run();
  if (first > allowed_seconds) {
    return summarize(work, {first});
  }
  do {
    seconds.push_back(run());
  } while (static_cast<int>(seconds.size()) < repetitions &&
           clock.seconds() + seconds.back() < allowed_seconds);
  // With time for only one more, the warm-up counts too, unless it was plainly still cold.
  if (seconds.size() == 1 && first < 1.2 * seconds.front()) {
    seconds.push_back(first);
  }
  return summarize(work, std::move(seconds));
}

Sample outlast_stall(const Curve& curve, const std::function<Sample()>& measure) {
  constexpr double least_stall_seconds = 2e-3;
  constexpr std::chrono::milliseconds spinning(120);
  const Sample first = measure();
  if (curve.empty() || first.seconds < least_stall_seconds ||
      3 * rate(first) > rate(curve.back())) {
    return first;
  }
  std::this_thread::sleep_for(spinning);
  const Sample second = measure();
  return second.seconds < first.seconds ? second : first;
}

void sweep(double box_seconds, const Sizes& sizes,
           const std::function<Trial(Index, double)>& attempt) {
  constexpr Index always_reached = 32;
  double left = box_seconds;
  double previous_run = 0;
  double step = sizes.step;
  for (Index n = sizes.first; n <= sizes.largest;) {
    const Trial trial = attempt(n, std::max(left / 3, 2 * std::pow(step, 3) * previous_run));
    left -= trial.set_up_seconds + trial.runs * trial.run_seconds;
    // Time grows as n³ at most, and more slowly while the rate is still climbing.
    const double power =
        previous_run > 0
            ? std::clamp(std::log(trial.run_seconds / previous_run) / std::log(step) + 0.3,
                         sizes.least_power, 3.0)
            : 3;
    const auto fits = [&](double factor) {
      return trial.set_up_seconds * factor * factor +
                 2 * trial.run_seconds * std::pow(factor, power) <=
             left;
    };
    previous_run = trial.run_seconds;
    step = fits(sizes.step) || n < always_reached ? sizes.step : (1 + sizes.step) / 2;
    if (!fits(step) && n >= always_reached) {
      break;
    }
    n = round_up(std::llround(static_cast<double>(n) * step), 2);
  }
}

}  // namespace breakeven::calibration

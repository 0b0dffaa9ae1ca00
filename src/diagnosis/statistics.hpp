#pragma once

#include <functional>
#include <vector>

namespace breakeven::diagnosis {

struct Timing {
  double seconds = 0;    ///< The median.
  double variation = 0;  ///< The sample standard deviation over the mean.
  int runs = 0;
};

/// `seconds` must not be empty.
Timing timing_of(const std::vector<double>& seconds);

/// After one run to warm up, makes `runs` more; or as few as three, if they are slow.
/// `run` returns the time that counts.
Timing time_runs(int runs, const std::function<double()>& run);

}  // namespace breakeven::diagnosis

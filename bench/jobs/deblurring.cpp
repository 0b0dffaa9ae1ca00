// The C++ API: Landweber's iteration for a blurred signal, with a 0.6 GB operator.
#include "stopwatch.hpp"

#include <breakeven/breakeven.hpp>

#include <cmath>
#include <vector>

namespace be = breakeven;

int main() try {
  JobStopwatch stopwatch;
  be::Context ctx;
  stopwatch.pause();

  constexpr be::Index readings = 12000;
  constexpr be::Index unknowns = 6000;
  std::vector<double> blur(readings * unknowns);
  const auto a = be::col_major(blur.data(), readings, unknowns);
  for (be::Index j = 0; j < unknowns; ++j) {
    for (be::Index i = 0; i < readings; ++i) {
      const auto distance = static_cast<double>(i - 2 * j);
      a(i, j) = 1 / (100 + distance * distance);
    }
  }
  std::vector<double> measured(readings);
  for (be::Index i = 0; i < readings; ++i) {
    measured[i] = std::sin(static_cast<double>(i * i) * 1e-5);
  }
  std::vector<double> signal(unknowns);
  const auto x = be::col_major(signal.data(), unknowns, 1);
  for (int step = 0; step < 300; ++step) {
    std::vector<double> residual = measured;
    const auto r = be::col_major(residual.data(), readings, 1);
    be::gemv(ctx, -1, a, x, 1, r);
    be::gemv(ctx, 20, a.transposed(), r, 1, x);
  }
  stopwatch.finish(be::dot(ctx, x, x));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

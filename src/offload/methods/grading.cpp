#include "offload/methods/grading.hpp"

#include "routines/routines.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace breakeven::offload {
namespace {

/// LAPACK's divide and conquer is the device's own method, except in blocks up to this order.
constexpr Index largest_undivided = 25;

/// The host must be likely to keep this many times less error.
constexpr double least_gain = 1e6;

/// A diagonal that spans this much is graded in any order, and no mere mix of units.
constexpr double extreme_spread = 1e15;

bool divides_and_conquers(const Call& call) {
  return has(call, Trait::divides_and_conquers) && !is_values_only(call) &&
         call.n > largest_undivided;
}

/// It matters once a value has less than a third of its digits.
bool is_doubtful(const Call& call, double value, double norm) {
  return std::abs(value) < norm * epsilon(call.scalar) / std::cbrt(epsilon(call.scalar));
}

}  // namespace

bool host_may_keep_more_digits(const Call& call, double spread, double least, double norm) {
  return spread > least_gain && !divides_and_conquers(call) && is_doubtful(call, least, norm);
}

bool host_keeps_more_digits(const Call& call, std::span<const std::complex<double>> diagonal,
                            std::span<const double> values, double norm) {
  if (divides_and_conquers(call) ||
      std::ranges::none_of(values, [&](double value) { return is_doubtful(call, value, norm); })) {
    return false;
  }
  std::vector<double> sizes;
  for (const std::complex<double> element : diagonal) {
    if (element.real() != 0) {
      sizes.push_back(std::abs(element.real()));
    }
  }
  if (sizes.empty()) {
    return false;
  }
  if (call.triangle == Triangle::upper) {
    std::ranges::reverse(sizes);
  }
  // The host loses what the diagonal ever climbs back, and the device its whole spread.
  double least = sizes.front();
  double climb = 1;
  for (const double size : sizes) {
    least = std::min(least, size);
    climb = std::max(climb, size / least);
  }
  const double spread = std::ranges::max(sizes) / least;
  return spread > least_gain * climb || spread > extreme_spread;
}

}  // namespace breakeven::offload

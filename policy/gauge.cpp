#include "policy/gauge.hpp"

#include <algorithm>

namespace breakeven {

double Gauge::rate(ScalarType scalar) const {
  if (knows(scalar)) {
    return flops_per_second.at(place_of(scalar));
  }
  double lowest = 20e12;
  for (const double known : flops_per_second) {
    lowest = known > 0 ? std::min(lowest, known) : lowest;
  }
  return lowest;
}

void Gauge::improve(const Gauge& other) {
  if (memory_bytes == 0 && other.memory_bytes > 0) {
    memory_bytes = other.memory_bytes;
    start_up_seconds = other.start_up_seconds;
  }
  const auto is_measured = [](const Gauge& gauge) {
    return std::ranges::max(gauge.flops_per_second) > 0;
  };
  if (is_measured(other)) {
    link_bytes_per_second =
        std::max(is_measured(*this) ? link_bytes_per_second : 0, other.link_bytes_per_second);
  }
  std::ranges::transform(flops_per_second, other.flops_per_second, flops_per_second.begin(),
                         std::ranges::max);
  emulated_flops_per_second = std::max(emulated_flops_per_second, other.emulated_flops_per_second);
}

}  // namespace breakeven

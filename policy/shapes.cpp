#include "policy/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace breakeven {
namespace {

bool is_long(Shape shape, char size) { return shape.find(size) != Shape::npos; }

/// 0 for equal sizes, 1 for a ratio of `aspect`.
double elongation(Index longer, Index shorter) {
  return std::log(static_cast<double>(longer) / static_cast<double>(shorter)) /
         std::log(static_cast<double>(aspect));
}

/// The square call of a routine that factors and solves has one right-hand side.
double resemblance_of_system(const Call& call, Shape shape) {
  const double width = std::clamp(elongation(call.k, call.n), 0.0, 1.0);
  if (shape == "k") {
    return width;
  }
  const double columns =
      std::min(static_cast<double>(call.k - 1) / static_cast<double>(call.n), 1.0);
  return shape == upper_triangle ? 1 - std::sqrt(columns) : std::sqrt(columns) - width;
}

double resemblance_of_rectangle(const Call& call, Shape shape) {
  const double height = elongation(call.m, call.n);
  if (shape == "m") {
    return std::max(1 - std::abs(height - 1), 0.0);
  }
  return std::clamp(shape == very_tall ? height - 1 : -height, 0.0, 1.0);
}

/// From 0 to 1, and at most 1 over all of a routine's shapes.
double resemblance(Call call, Shape shape) {
  const RoutineSpec& routine = spec_of(call);
  if (routine.trials.likeness == Likeness::rectangle) {
    return resemblance_of_rectangle(call, shape);
  }
  if (shape == upper_triangle && call.triangle == Triangle::lower) {
    return 0;
  }
  if (shape == upper_triangle && !routine.has(Trait::solves)) {
    return 1;
  }
  if (routine.trials.likeness == Likeness::system) {
    return resemblance_of_system(call, shape);
  }
  if (routine.has(Trait::solves) && (call.k == 1 || shape == one_column)) {
    return call.k == 1 && shape == one_column ? 1 : 0;
  }
  if (routine.has(Trait::sided) && call.from == From::right) {
    std::swap(call.m, call.n);
  }
  Index shortest_long = std::numeric_limits<Index>::max();
  Index shortest = shortest_long;
  Index longest_short = 0;
  Index longest = 0;
  for (const char name : sizes_of(call)) {
    const Index size = call.*size_member(name);
    shortest = std::min(shortest, size);
    longest = std::max(longest, size);
    if (is_long(shape, name)) {
      shortest_long = std::min(shortest_long, size);
    } else {
      longest_short = std::max(longest_short, size);
    }
  }
  return shortest_long <= longest_short ? 0
                                        : elongation(shortest_long, longest_short) /
                                              std::max(elongation(longest, shortest), 1.0);
}

}  // namespace

std::span<const Shape> shapes_of(Family family) {
  const RoutineSpec& spec = describe(family.routine);
  // Without vectors, it costs the same however many values it selects.
  if (family.values_only && spec.has(Trait::selects_values)) {
    return {};
  }
  return {spec.trials.shapes.begin(), spec.trials.shapes.end()};
}

std::string curve_name(Family family, Shape shape) {
  return shape.empty() ? family.name() : family.name().append("/").append(shape);
}

std::string curve_name(Family family, Method method) {
  return family.name().append(":").append(name_of(method));
}

Call shaped_call(Family family, Shape shape, Index longest) {
  Call call = square_call(family, longest);
  if (shape == one_column) {
    call.k = 1;
  } else if (shape == upper_triangle) {
    call.triangle = Triangle::upper;
  } else if (!shape.empty()) {
    for (const char size : sizes_of(call)) {
      call.*size_member(size) = is_long(shape, size) ? longest : divide_up(longest, aspect);
    }
  }
  call.m = shape == very_tall ? aspect * longest : call.m;
  call.k = describe(family.routine).has(Trait::least_squares) ? 1 : call.k;
  return call;
}

Call call_with_flops(Family family, Shape shape, double work) {
  Index too_small = 0;
  for (Index step = Index{1} << 19; step > 0; step /= 2) {
    too_small += flops(shaped_call(family, shape, too_small + step)) < work * (1 - 1e-9) ? step : 0;
  }
  return shaped_call(family, shape, too_small + 1);
}

ShapeCorrection::ShapeCorrection(const Curves& curves, Family family,
                                 const std::function<double(const Call&)>& modelled_seconds) {
  for (const Shape shape : shapes_of(family)) {
    const auto found = curves.find(curve_name(family, shape));
    if (found == curves.end() || found->second.empty()) {
      continue;
    }
    Misses& misses = shapes_.emplace_back(Misses{shape, {}});
    for (const Sample& sample : found->second) {
      const double modelled = modelled_seconds(call_with_flops(family, shape, sample.work));
      misses.samples.push_back({std::log(sample.work), std::log(sample.seconds / modelled)});
    }
  }
}

double ShapeCorrection::Misses::log_ratio_at(double log_flops) const {
  const auto above = std::ranges::lower_bound(samples, log_flops, {}, &Miss::log_flops);
  if (above == samples.begin()) {
    return above->log_ratio;
  }
  const Miss& below = *std::prev(above);
  if (above != samples.end()) {
    return std::lerp(below.log_ratio, above->log_ratio,
                     (log_flops - below.log_flops) / (above->log_flops - below.log_flops));
  }
  // As its short sizes grow, a shape comes to run like a square. One column stays one column.
  const double fading = shape == one_column ? 0 : 1.0 / 6;
  return below.log_ratio * std::exp(fading * (below.log_flops - log_flops));
}

double ShapeCorrection::factor(const Call& call) const {
  double log_ratio = 0;
  for (const Misses& misses : shapes_) {
    if (const double weight = resemblance(call, misses.shape); weight > 0) {
      log_ratio += weight * misses.log_ratio_at(std::log(flops(call)));
    }
  }
  return std::exp(log_ratio);
}

}  // namespace breakeven

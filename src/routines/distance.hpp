#pragma once

#include "routines/sum_of_squares.hpp"

#include <breakeven/flags.hpp>

#include <cstdint>

// The arithmetic of a distance, for both sides. Every metric is a sum over the differences of two
// points, so that points which are near each other keep their digits however far out they lie.
namespace breakeven {

struct Points {
  const void* data;
  std::int64_t count;
  std::int64_t point_step;
  std::int64_t coordinate_step;
};

/// A call of Routine::distances.
struct DistanceTask {
  Points a;
  Points b;
  std::int64_t dimensions;
  void* results;
  std::int64_t ld;
  Metric metric;
  bool is_condensed;

  /// Where the distance from a's point i to b's point j goes. If condensed, i must exceed j.
  [[nodiscard]] BREAKEVEN_ON_BOTH_SIDES std::int64_t place(std::int64_t i, std::int64_t j) const {
    return is_condensed ? j * a.count - j * (j + 1) / 2 + (i - j - 1) : i + j * ld;
  }

  /// From the sum over two points' standardized differences.
  template <class Real>
  [[nodiscard]] BREAKEVEN_ON_BOTH_SIDES Real distance(Real sum) const {
    if (metric == Metric::cosine || metric == Metric::correlation) {
      return sum > 4 ? 2 : sum / 2;
    }
    return metric == Metric::euclidean ? std::sqrt(sum) : sum;
  }
};

/// What is done to a point's coordinates first. The angle between two points is measured by the
/// chord between their unit vectors.
struct Standardizer {
  double mean;
  double length;

  template <class Real>
  BREAKEVEN_ON_BOTH_SIDES Real operator()(Real coordinate) const {
    return static_cast<Real>(length == 1 ? coordinate - mean : (coordinate - mean) / length);
  }
};

/// Its length is NaN for a point that has no direction.
template <class Real>
BREAKEVEN_ON_BOTH_SIDES Standardizer standardizer_of(const DistanceTask& task, const Points& points,
                                                     std::int64_t index) {
  if (task.metric != Metric::cosine && task.metric != Metric::correlation) {
    return {0, 1};
  }
  const Real* point = static_cast<const Real*>(points.data) + index * points.point_step;
  double mean = 0;
  if (task.metric == Metric::correlation && task.dimensions > 0) {
    // From the first coordinate, so that a constant point's mean is exact.
    for (std::int64_t i = 1; i < task.dimensions; ++i) {
      mean += static_cast<double>(point[i * points.coordinate_step]) - point[0];
    }
    mean = point[0] + mean / static_cast<double>(task.dimensions);
  }
  SumOfSquares squares{};
  for (std::int64_t i = 0; i < task.dimensions; ++i) {
    squares.add(point[i * points.coordinate_step] - mean);
  }
  const double length = squares.root();
  return {mean, length > 0 ? length : NAN};
}

}  // namespace breakeven

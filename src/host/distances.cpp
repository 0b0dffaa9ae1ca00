#include "host/distances.hpp"

#include "host/matrix.hpp"
#include "routines/points.hpp"
#include "routines/routines.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace breakeven::host {
namespace {

/// The sums of this many points stay in registers.
constexpr Index strip = 16;

/// Standardized, in strips. Each strip has one coordinate of all its points after another.
template <class Real>
std::vector<Real> in_strips(const DistanceTask& task, const Points& points) {
  std::vector<Real> strips(round_up(points.count, strip) * task.dimensions);
  for (Index i = 0; i < points.count; ++i) {
    const Standardizer standardized = standardizer_of<Real>(task, points, i);
    const Real* point = static_cast<const Real*>(points.data) + i * points.point_step;
    for (Index l = 0; l < task.dimensions; ++l) {
      strips[(i / strip * task.dimensions + l) * strip + i % strip] =
          standardized(point[l * points.coordinate_step]);
    }
  }
  return strips;
}

template <class Real, bool Squares>
std::array<Real, strip> sums_of(const Real* points, const Real* other, Index dimensions) {
  std::array<Real, strip> sums{};
  for (Index l = 0; l < dimensions * strip; l += strip) {
    for (Index i = 0; i < strip; ++i) {
      const Real difference = points[l + i] - other[l];
      sums[i] += Squares ? difference * difference : std::abs(difference);
    }
  }
  return sums;
}

template <class Real>
void find_all(const DistanceTask& task, double flops, int threads) {
  const std::vector<Real> a = in_strips<Real>(task, task.a);
  const std::vector<Real> b = in_strips<Real>(task, task.b);
  const auto sum = task.metric == Metric::city_block ? sums_of<Real, false> : sums_of<Real, true>;
  const auto find_strip = [&](Index left) {
    for (Index top = task.is_condensed ? left : 0; top < task.a.count; top += strip) {
      for (Index j = left; j < std::min(left + strip, task.b.count); ++j) {
        const auto sums = sum(a.data() + top * task.dimensions,
                              b.data() + left * task.dimensions + (j - left), task.dimensions);
        const Index end = std::min(top + strip, task.a.count);
        for (Index i = task.is_condensed ? std::max(top, j + 1) : top; i < end; ++i) {
          static_cast<Real*>(task.results)[task.place(i, j)] = task.distance(sums[i - top]);
        }
      }
    }
  };
  const Index count = divide_up(task.b.count, strip);
  for_each_part(count, flops, threads, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      // Taken from both ends, the strips of a condensed result make parts of equal work.
      find_strip(strip * (i % 2 == 0 ? i / 2 : count - 1 - i / 2));
    }
  });
}

}  // namespace

void find_distances(const Call& call, int threads) {
  (is_single(call.scalar) ? find_all<float> : find_all<double>)(distance_task(call), flops(call),
                                                                threads);
}

}  // namespace breakeven::host

#include "cuda/distances_kernel.hpp"
#include "cuda/launch.hpp"

#include <algorithm>

namespace breakeven::cuda {
namespace {

/// A block finds the distances between `span` points and `span` others, `depth` coordinates at a
/// time. Each of its `side` x `side` threads holds `held` x `held` of the sums.
constexpr int side = 16;
constexpr int held = 4;
constexpr int span = side * held;
constexpr int depth = 16;
constexpr int distance_threads = side * side;

template <class Real>
struct Panel {
  Standardizer standardizers[span];
  Real coordinates[depth][span + 1];  // The one more spreads a point over the banks.

  __device__ void standardize(const DistanceTask& task, const Points& points, std::int64_t first,
                              int point) {
    if (point >= 0 && point < span && first + point < points.count) {
      standardizers[point] = standardizer_of<Real>(task, points, first + point);
    }
  }

  /// Neighbouring threads read neighbouring elements. Zeros stand for those past the end.
  __device__ void load(const Points& points, std::int64_t first, std::int64_t first_coordinate,
                       std::int64_t dimensions) {
    for (int i = static_cast<int>(threadIdx.x); i < span * depth; i += distance_threads) {
      const int point = points.point_step == 1 ? i % span : i / depth;
      const int level = points.point_step == 1 ? i / span : i % depth;
      Real value = 0;
      if (first + point < points.count && first_coordinate + level < dimensions) {
        value = standardizers[point](static_cast<const Real*>(
            points.data)[(first + point) * points.point_step +
                         (first_coordinate + level) * points.coordinate_step]);
      }
      coordinates[level][point] = value;
    }
  }
};

__host__ __device__ std::int64_t spans_of(const Points& points) {
  return (points.count + span - 1) / span;
}

template <class Real, bool Squares>
__global__ void __launch_bounds__(distance_threads) distances(DistanceTask task) {
  __shared__ Panel<Real> a;
  __shared__ Panel<Real> b;
  const int thread = static_cast<int>(threadIdx.x);
  const int row = thread % side;
  const int col = thread / side;
  const std::int64_t height = spans_of(task.a);
  for (std::int64_t tile = blockIdx.x; tile < height * spans_of(task.b); tile += gridDim.x) {
    const std::int64_t top = tile % height * span;
    const std::int64_t left = tile / height * span;
    if (task.is_condensed && top < left) {
      continue;
    }
    a.standardize(task, task.a, top, thread);
    b.standardize(task, task.b, left, thread - span);
    Real sums[held][held] = {};
    for (std::int64_t first = 0; first < task.dimensions; first += depth) {
      __syncthreads();
      a.load(task.a, top, first, task.dimensions);
      b.load(task.b, left, first, task.dimensions);
      __syncthreads();
#pragma unroll
      for (int level = 0; level < depth; ++level) {
#pragma unroll
        for (int e = 0; e < held * held; ++e) {
          const Real difference = a.coordinates[level][row + e % held * side] -
                                  b.coordinates[level][col + e / held * side];
          sums[e / held][e % held] += Squares ? difference * difference : std::fabs(difference);
        }
      }
    }
#pragma unroll
    for (int e = 0; e < held * held; ++e) {
      const std::int64_t i = top + row + e % held * side;
      const std::int64_t j = left + col + e / held * side;
      if (i < task.a.count && j < task.b.count && (!task.is_condensed || i > j)) {
        static_cast<Real*>(task.results)[task.place(i, j)] =
            task.distance(sums[e / held][e % held]);
      }
    }
  }
}

template <class Real>
auto kernel_for(Metric metric) {
  return metric == Metric::city_block ? distances<Real, false> : distances<Real, true>;
}

}  // namespace

cudaError_t launch_distances(cudaStream_t stream, const DistanceTask& task, bool is_single) {
  const auto blocks = static_cast<unsigned>(
      std::clamp<std::int64_t>(spans_of(task.a) * spans_of(task.b), 1, 1 << 20));
  return launch(is_single ? kernel_for<float>(task.metric) : kernel_for<double>(task.metric),
                blocks, distance_threads, stream, task);
}

}  // namespace breakeven::cuda

#include "cuda/launch.hpp"
#include "cuda/norms_kernel.hpp"
#include "routines/sum_of_squares.hpp"

#include <algorithm>

namespace breakeven::cuda {
namespace {

constexpr int norms_threads = 512;

/// A block takes `width` vectors at a time, and shares its threads among them. Neighbouring threads
/// read down a column, and every sum has a fixed order.
template <class Real>
__global__ void norms(NormsTask task, int width) {
  __shared__ SumOfSquares sums[norms_threads];
  const int parts = task.is_complex ? 2 : 1;
  const std::int64_t count = task.of_columns ? task.cols : task.rows;
  const std::int64_t length = task.of_columns ? task.rows : task.cols;
  const int lanes = norms_threads / width;
  const int thread = static_cast<int>(threadIdx.x);
  const int own = task.of_columns ? thread / lanes : thread % width;
  const int lane = task.of_columns ? thread % lanes : thread / width;
  for (std::int64_t first = std::int64_t{blockIdx.x} * width; first < count;
       first += std::int64_t{gridDim.x} * width) {
    const std::int64_t vector = first + own;
    SumOfSquares sum{};
    for (std::int64_t i = lane; vector < count && i < length; i += lanes) {
      const std::int64_t place = task.of_columns ? i + vector * task.ld : vector + i * task.ld;
      for (int part = 0; part < parts; ++part) {
        sum.add(static_cast<const Real*>(task.data)[place * parts + part]);
      }
    }
    SumOfSquares* team = sums + own * lanes;
    team[lane] = sum;
    for (int half = lanes / 2; half > 0; half /= 2) {
      __syncthreads();
      if (lane < half) {
        team[lane].add(team[lane + half]);
      }
    }
    for (int part = 0; lane == 0 && vector < count && part < parts; ++part) {
      static_cast<Real*>(task.norms)[vector * parts + part] =
          part == 0 ? static_cast<Real>(team[0].root()) : 0;
    }
    __syncthreads();
  }
}

}  // namespace

cudaError_t launch_norms(cudaStream_t stream, const NormsTask& task) {
  constexpr int least_run = 32;
  constexpr std::int64_t most_blocks = 1 << 16;
  const int width = !task.of_columns                ? least_run
                    : task.rows < 8 * norms_threads ? norms_threads / least_run
                                                    : 1;
  const std::int64_t count = task.of_columns ? task.cols : task.rows;
  const auto blocks = static_cast<unsigned>(std::min((count + width - 1) / width, most_blocks));
  return launch(task.is_single ? norms<float> : norms<double>, blocks, norms_threads, stream, task,
                width);
}

}  // namespace breakeven::cuda

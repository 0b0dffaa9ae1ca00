#include "cuda/launch.hpp"
#include "cuda/survey_kernel.hpp"

#include <algorithm>

namespace breakeven::cuda {
namespace {

constexpr int survey_threads = 256;

/// It compares bits, since most cards are slow at FP64. Each block writes across the link at most
/// once for each finding.
template <class Bits, int MantissaBits>
__global__ void survey(SurveyTask task) {
  constexpr Bits least_normal = Bits{1} << MantissaBits;
  constexpr Bits infinity = Bits(~Bits{0} >> 1) & ~(least_normal - 1);
  const int parts = task.is_complex ? 2 : 1;
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  const std::int64_t start = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t row_step = stride % task.rows;
  const std::int64_t col_step = stride / task.rows;
  Survey own;
  for (std::int64_t row = start % task.rows, col = start / task.rows; col < task.cols;) {
    const bool is_inside = (row >= col || task.has_upper) && (row <= col || task.has_lower);
    for (int part = 0; is_inside && part < parts; ++part) {
      const Bits bits = static_cast<const Bits*>(task.data)[(row + col * task.ld) * parts + part];
      const Bits size = Bits(bits << 1) >> 1;
      own.has_non_finite |= size >= infinity;
      own.has_subnormal |= size != 0 && size < least_normal;
      own.zero = size == 0 ? task.first_number + row + col * task.height : own.zero;
    }
    row += row_step;
    col += col_step + (row >= task.rows ? 1 : 0);
    row -= row >= task.rows ? task.rows : 0;
  }
  __shared__ int speaker;
  if (threadIdx.x == 0) {
    speaker = -1;
  }
  const bool has_non_finite = __syncthreads_or(own.has_non_finite != 0) != 0;
  if (own.zero >= 0) {
    atomicMax(&speaker, static_cast<int>(threadIdx.x));
  }
  const bool has_subnormal = __syncthreads_or(own.has_subnormal != 0) != 0;
  if (static_cast<int>(threadIdx.x) == speaker) {
    task.findings->zero = own.zero;
  }
  if (threadIdx.x == 0 && has_non_finite) {
    task.findings->has_non_finite = 1;
  }
  if (threadIdx.x == 0 && has_subnormal) {
    task.findings->has_subnormal = 1;
  }
}

}  // namespace

cudaError_t launch_survey(cudaStream_t stream, const SurveyTask& task) {
  constexpr std::int64_t most_blocks = 1024;
  const auto blocks = static_cast<unsigned>(
      std::min(task.rows * task.cols / (4 * survey_threads) + 1, most_blocks));
  return launch(task.is_single ? survey<std::uint32_t, 23> : survey<std::uint64_t, 52>, blocks,
                survey_threads, stream, task);
}

}  // namespace breakeven::cuda

#pragma once

#include "routines/distance.hpp"

#include <cuda_runtime_api.h>

namespace breakeven::cuda {

cudaError_t launch_distances(cudaStream_t stream, const DistanceTask& task, bool is_single);

}  // namespace breakeven::cuda

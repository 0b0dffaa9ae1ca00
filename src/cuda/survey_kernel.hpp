#pragma once

#include "routines/survey.hpp"

#include <cuda_runtime_api.h>

namespace breakeven::cuda {

/// As device::SurveyedBlock.
struct SurveyTask {
  const void* data = nullptr;
  std::int64_t ld = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool is_single = false;
  bool is_complex = false;
  bool has_lower = true;
  bool has_upper = true;
  std::int64_t first_number = 0;
  std::int64_t height = 0;
  /// In pinned memory.
  Survey* findings = nullptr;
};

cudaError_t launch_survey(cudaStream_t stream, const SurveyTask& task);

}  // namespace breakeven::cuda

// A library whose eigensolver runs at a thirtieth of its gemm's rate, as on many cores. Both only
// take the time, but for the small matrices with which a device is checked.
#include "isamax.hpp"

#include <dlfcn.h>

#include <chrono>
#include <cmath>

namespace {

/// It keeps its core, as a computation does. A busy machine can take milliseconds to wake a
/// sleeper.
void take(double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (std::chrono::steady_clock::now() < end) {
  }
}

}  // namespace

extern "C" void dgemm_(const char* /*op_a*/, const char* /*op_b*/, const int* order) {
  take(2 * std::pow(*order, 3) / 90e9);
}

extern "C" void dsyev_(const char* job, const char* triangle, const int* order, double* a,
                       const int* lda, double* values, double* work, const int* length, int* info,
                       std::size_t job_length, std::size_t triangle_length) {
  *info = 0;
  if (*order < 100 || *length < 0) {
    reinterpret_cast<decltype(&dsyev_)>(dlsym(RTLD_NEXT, "dsyev_"))(
        job, triangle, order, a, lda, values, work, length, info, job_length, triangle_length);
  } else {
    take(9 * std::pow(*order, 3) / 3e9);
  }
}

extern "C" int isamax_(const int* n, const float* x, const int* stride) {
  return index_of_largest(*n, x, *stride);
}

#include "slow_copy.hpp"

#include "isamax.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace {

std::atomic<int> copies{0};

template <class Integer, class T>
void copy(Integer n, const T* x, Integer incx, T* y, Integer incy) {
  ++copies;
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  const auto at = [n](Integer i, Integer stride) { return (stride < 0 ? i + 1 - n : i) * stride; };
  for (Integer i = 0; i < n; ++i) {
    y[at(i, incy)] = x[at(i, incx)];
  }
}

}  // namespace

void scipy_dcopy_(const std::int32_t* n, const double* x, const std::int32_t* incx, double* y,
                  const std::int32_t* incy) {
  copy(*n, x, *incx, y, *incy);
}

void scipy_zcopy_64_(const std::int64_t* n, const std::complex<double>* x, const std::int64_t* incx,
                     std::complex<double>* y, const std::int64_t* incy) {
  copy(*n, x, *incx, y, *incy);
}

int take_copy_count() { return copies.exchange(0); }

extern "C" std::int32_t scipy_isamax_(const std::int32_t* n, const float* x,
                                      const std::int32_t* stride) {
  return index_of_largest(*n, x, *stride);
}

extern "C" std::int64_t scipy_isamax_64_(const std::int64_t* n, const float* x,
                                         const std::int64_t* stride) {
  return index_of_largest(*n, x, *stride);
}

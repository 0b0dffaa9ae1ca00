#pragma once

#include <complex>
#include <cstdint>

// A BLAS whose copies are so slow that sharing them always pays. It has the wheels' names, which
// no other library in a test program defines.
extern "C" {
void scipy_dcopy_(const std::int32_t* n, const double* x, const std::int32_t* incx, double* y,
                  const std::int32_t* incy);
void scipy_zcopy_64_(const std::int64_t* n, const std::complex<double>* x, const std::int64_t* incx,
                     std::complex<double>* y, const std::int64_t* incy);

/// How many copies it has made since this was last called.
int take_copy_count();
}

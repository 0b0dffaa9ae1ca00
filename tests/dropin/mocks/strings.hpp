// A Fortran library's string routine that has the name of one in the BLAS.
#pragma once

#include <cstddef>

/// Copies as much of `from` after `from_start` as fits in `to` after `to_start`, and counts it.
extern "C" void scopy_(const char* from, const int* from_start, char* to, const int* to_start,
                       int* count, std::size_t from_length, std::size_t to_length);

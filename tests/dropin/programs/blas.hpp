#pragma once

#include <cstddef>

// Declared as most C programs declare them: without Fortran's hidden string lengths.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
using Flag = const char*;
using Size = const int*;
using In = const double*;

void dgemm_(Flag, Flag, Size m, Size n, Size k, In alpha, In a, Size, In b, Size, In beta,
            double* c, Size);
void dsymm_(Flag, Flag, Size m, Size n, In alpha, In a, Size, In b, Size, In beta, double* c, Size);
void dsyrk_(Flag, Flag, Size n, Size k, In alpha, In a, Size, In beta, double* c, Size);
void dsyr2k_(Flag, Flag, Size n, Size k, In alpha, In a, Size, In b, Size, In beta, double* c,
             Size);
void dtrsm_(Flag, Flag, Flag, Flag, Size m, Size n, In alpha, In a, Size, double* b, Size);
void cblas_dgemm(int layout, int, int, int m, int n, int k, double alpha, In a, int, In b, int,
                 double beta, double* c, int);

void dgesv_(Size n, Size nrhs, double* a, Size, int* pivots, double* b, Size, int* info);
void dgetrf_(Size m, Size n, double* a, Size, int* pivots, int* info);
void dgetri_(Size n, double* a, Size, const int* pivots, double* work, Size, int* info);
void dgecon_(Flag, Size n, In a, Size, In norm, double* rcond, double* work, int* iwork, int* info,
             std::size_t);
void dposv_(Flag, Size n, Size nrhs, double* a, Size, double* b, Size, int* info);
void dpotrf_(Flag, Size n, double* a, Size, int* info);
void dpotri_(Flag, Size n, double* a, Size, int* info);
void dgelsd_(Size m, Size n, Size nrhs, double* a, Size, double* b, Size, double* values, In rcond,
             int* rank, double* work, Size, int* iwork, int* info);
void dlauum_(Flag, Size n, double* a, Size, int* info, std::size_t);
void dtrtrs_(Flag, Flag, Flag, Size n, Size nrhs, In a, Size, double* b, Size, int* info);

void xerbla_(const char* routine, const int* argument, std::size_t length);
}
// NOLINTEND(readability-identifier-naming)

inline constexpr double zero = 0;
inline constexpr double one = 1;

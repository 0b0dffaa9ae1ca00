#pragma once

// The variables that the manual's C++ examples use without declaring. They are never defined.
// No breakeven header is included here, so the examples must name the right ones.
#include <iostream>

namespace be = breakeven;

extern be::Context ctx;
extern int m, n, k, lda, ldb, count, stride;
extern double *pa, *pb, *pc, *px;

namespace page_readme {
extern double *a, *b, *c, *x;
}

namespace page_api {
extern Eigen::MatrixXd A, B, C, X;
extern Eigen::VectorXd rhs, y;
}  // namespace page_api

namespace page_residency {
extern be::MatrixView<double> a, b, c, x, rhs;
extern Eigen::MatrixXd A, B;
extern double* device_pointer;
extern struct CUstream_st* stream;  // A cudaStream_t.
}  // namespace page_residency

#pragma once

#include "cuda/arguments.hpp"
#include "cuda/status.hpp"

namespace breakeven::cuda {

/// to = op(from), where `to` is rows x cols.
template <class T>
void copy_matrix(cublasHandle_t blas, Index rows, Index cols, Storage from, Storage to,
                 Transpose op) {
  const Arguments<T> x({.trans_a = op, .a = from, .c = to});
  check(Functions<T>::geam(blas, x.op_a, CUBLAS_OP_N, rows, cols, &x.alpha, x.a, from.ld, &x.beta,
                           x.c, to.ld, x.c, to.ld),
        "copying");
}

}  // namespace breakeven::cuda

// Its one function ends in a tail call, so the BLAS returns straight to the wrapper's caller.
#include "mock.hpp"

extern "C" void pass_on(const char* trans_a, const char* trans_b, const Integer* m,
                        const Integer* n, const Integer* k, const double* alpha, const double* a,
                        const Integer* lda, const double* b, const Integer* ldb, const double* beta,
                        double* c, const Integer* ldc, std::size_t trans_a_length,
                        std::size_t trans_b_length) {
  MOCK_DGEMM(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, trans_a_length,
             trans_b_length);
}

#pragma once

#include "tests/offload/case.hpp"

// Each check makes one call on seeded, padded operands, and fails the current test unless the
// result agrees with a naive reference and nothing else was written. Whatever must not be read is
// NaN or a canary. Which side ran the call is for the caller to judge.
namespace breakeven::testing {

using Check = Decision (*)(Context& ctx, const Case& given);

Decision check_gemm(Context& ctx, const Case& given);
Decision check_gemv(Context& ctx, const Case& given);
Decision check_symv(Context& ctx, const Case& given);
Decision check_hemv(Context& ctx, const Case& given);
Decision check_trmv(Context& ctx, const Case& given);
Decision check_trsv(Context& ctx, const Case& given);
Decision check_gemm_batched(Context& ctx, const Case& given);
Decision check_solve_batched(Context& ctx, const Case& given);
Decision check_invert_batched(Context& ctx, const Case& given);
Decision check_cholesky_batched(Context& ctx, const Case& given);
Decision check_eigh_batched(Context& ctx, const Case& given);
Decision check_symm(Context& ctx, const Case& given);
Decision check_hemm(Context& ctx, const Case& given);
Decision check_syrk(Context& ctx, const Case& given);
Decision check_herk(Context& ctx, const Case& given);
Decision check_syr2k(Context& ctx, const Case& given);
Decision check_her2k(Context& ctx, const Case& given);
Decision check_trmm(Context& ctx, const Case& given);
Decision check_trsm(Context& ctx, const Case& given);
Decision check_gram(Context& ctx, const Case& given);
Decision check_gram_triangle(Context& ctx, const Case& given);

// Routines that take factors get them from the host.
Decision check_solve(Context& ctx, const Case& given);
Decision check_solve_in_place(Context& ctx, const Case& given);
Decision check_gesv(Context& ctx, const Case& given);
Decision check_getrf(Context& ctx, const Case& given);
Decision check_getrs(Context& ctx, const Case& given);
Decision check_getri(Context& ctx, const Case& given);
Decision check_posv(Context& ctx, const Case& given);
Decision check_potrf(Context& ctx, const Case& given);
Decision check_potrs(Context& ctx, const Case& given);
Decision check_potri(Context& ctx, const Case& given);
Decision check_trtrs(Context& ctx, const Case& given);
Decision check_trtri(Context& ctx, const Case& given);

}  // namespace breakeven::testing

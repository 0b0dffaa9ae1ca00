#pragma once

#include "tests/offload/checks.hpp"

// The checks of checks.hpp's kind for the decompositions, and their parts that take any matrix.
namespace breakeven::testing {

// Of a random m x n matrix; for eigenvalues, n x n. Their outputs have the layouts of b and c.
Decision check_qr(Context& ctx, const Case& given);
Decision check_r(Context& ctx, const Case& given);
Decision check_least_squares(Context& ctx, const Case& given);
Decision check_minimum_norm(Context& ctx, const Case& given);
Decision check_eigh(Context& ctx, const Case& given);
Decision check_eigenvalues(Context& ctx, const Case& given);
Decision check_pivoted_qr(Context& ctx, const Case& given);
/// These three find k values, from index 1 unless that is all of them.
Decision check_part_of_eigh(Context& ctx, const Case& given);
Decision check_generalized_eigh(Context& ctx, const Case& given);
Decision check_generalized_eigenvalues(Context& ctx, const Case& given);
Decision check_eig(Context& ctx, const Case& given);
/// For the case's structure, which is symmetric or Hermitian.
Decision check_indefinite_solve(Context& ctx, const Case& given);
Decision check_svd(Context& ctx, const Case& given);
Decision check_singular_values(Context& ctx, const Case& given);

// The same for a matrix that is exact in the case's type, whose shape overrides the case's.
Decision check_qr_of(const Dense& a, Context& ctx, const Case& given);
Decision check_eigh_of(const Dense& a, Context& ctx, const Case& given);
Decision check_pivoted_qr_of(const Dense& a, Context& ctx, const Case& given);
Decision check_eig_of(const Dense& a, Context& ctx, const Case& given);
Decision check_svd_of(const Dense& a, Context& ctx, const Case& given);
Fit check_fit_of(const Dense& a, Context& ctx, const Case& given, bool minimum_norm);

std::vector<double> singular_values_of(const Dense& a, Context& ctx, const Case& given);

/// A random matrix of small integers, so that its rank is exact in every type.
Dense matrix_of_rank(Index rank, const Case& given);

}  // namespace breakeven::testing

#pragma once

#include "offload/methods/workbench.hpp"
#include "offload/pipeline.hpp"

// The steps of the methods that are written on a Workbench. Each uploads a call's inputs, computes,
// checks and delivers, or throws.
namespace breakeven::offload {

using Steps = void (*)(Workbench& bench, const Call& call);

/// Nothing is written until the whole result has passed its checks.
std::unique_ptr<Run> decomposition_run(const Call& call, Steps steps, const host::Executor& host,
                                       int threads);

void compute_triangular_inverse(Workbench& bench, const Call& call);
void compute_reflectors(Workbench& bench, const Call& call);
void compute_block_reflectors(Workbench& bench, const Call& call);
void compute_linpack_qr(Workbench& bench, const Call& call);
void compute_q(Workbench& bench, const Call& call);
void compute_product_with_q(Workbench& bench, const Call& call);
void compute_qr(Workbench& bench, const Call& call);
void compute_least_squares(Workbench& bench, const Call& call);
void compute_minimum_norm(Workbench& bench, const Call& call);
void compute_eigenvalues(Workbench& bench, const Call& call);
void compute_standard_form(Workbench& bench, const Call& call);
void compute_general_eigenvalues(Workbench& bench, const Call& call);
void compute_indefinite_factors(Workbench& bench, const Call& call);
void compute_with_indefinite_factors(Workbench& bench, const Call& call);
void compute_mirrored_solution(Workbench& bench, const Call& call);
void compute_svd(Workbench& bench, const Call& call);
void compute_exponential(Workbench& bench, const Call& call);
void compute_by_newton(Workbench& bench, const Call& call);
void compute_by_doubling(Workbench& bench, const Call& call);
void compute_distances(Workbench& bench, const Call& call);

}  // namespace breakeven::offload

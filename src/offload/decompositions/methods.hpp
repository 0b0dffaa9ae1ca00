#pragma once

#include "offload/decompositions/workbench.hpp"

// One function for each kind of decomposition. Each uploads a call's inputs, computes, checks and
// delivers, or throws.
namespace breakeven::offload {

void compute_reflectors(Workbench& bench, const Call& call);
void compute_q(Workbench& bench, const Call& call);
void compute_product_with_q(Workbench& bench, const Call& call);
void compute_qr(Workbench& bench, const Call& call);
void compute_least_squares(Workbench& bench, const Call& call);
void compute_minimum_norm(Workbench& bench, const Call& call);
void compute_eigenvalues(Workbench& bench, const Call& call);
void compute_svd(Workbench& bench, const Call& call);

}  // namespace breakeven::offload

#pragma once

#include "cuda/decompositions.hpp"

#include <vector>

namespace breakeven::cuda {

/// The eigensolver came with CUDA 12.6 update 2.
[[nodiscard]] bool has_batch(Routine routine);

/// Otherwise the functions below need only `blas` and `stream` of a Solver.
[[nodiscard]] bool batch_needs_cusolver(const Call& call);

WorkspaceSize batch_workspace(const Solver& solver, const Call& call);

void launch_batch(const Solver& solver, const Call& call, const device::Workspace& workspace,
                  std::vector<std::byte>& host_workspace);

}  // namespace breakeven::cuda

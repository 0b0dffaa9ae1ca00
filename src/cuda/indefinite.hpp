#pragma once

#include "cuda/decompositions.hpp"

// cuSOLVER's factorizations of symmetric and Hermitian matrices that need not be definite.
namespace breakeven::cuda {

[[nodiscard]] bool has_indefinite(Routine routine);

WorkspaceSize indefinite_workspace(const Solver& solver, const Call& kernel);

cusolverStatus_t run_indefinite(const Solver& solver, const Call& kernel,
                                const device::Workspace& workspace, const WorkspaceSize& size,
                                std::byte* host_workspace);

}  // namespace breakeven::cuda

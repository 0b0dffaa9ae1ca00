#pragma once

#include "cuda/blas_handle.hpp"
#include "cuda/faults.hpp"

// cuBLAS's emulation of FP64 products.
namespace breakeven::cuda {

/// Whether the loaded cuBLAS has it for this card, and has kept to the work space that it was
/// given.
bool has_emulation(const Installation& installation);

/// Such variables would overrule the settings that keep its accuracy.
bool does_environment_tune_emulation();

/// Launches an emulated gemm, unless a factor has a subnormal number: cuBLAS takes one for larger
/// than it is, and then keeps too few bits. To find out, it waits for the stream.
bool try_emulated_gemm(Stream& stream, const BlasHandle& blas, const Installation& installation,
                       const Call& call, const device::Workspace& workspace);

}  // namespace breakeven::cuda

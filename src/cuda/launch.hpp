#pragma once

#include <cuda_runtime.h>

namespace breakeven::cuda {

template <class T>
struct Exactly {
  using Type = T;
};

/// Loads the kernel. On any card, it may have been compiled for one that is older than Hopper.
template <class... Parameters>
bool is_built_for_hopper(void (*kernel)(Parameters...)) {
  cudaFuncAttributes compiled{};
  return cudaFuncGetAttributes(&compiled, kernel) == cudaSuccess && compiled.ptxVersion >= 90;
}

/// Unlike a launch with chevrons, it returns its own status, and no earlier call's.
template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads,
                   cudaStream_t stream, typename Exactly<Parameters>::Type... arguments) {
  void* addresses[] = {&arguments...};
  return cudaLaunchKernel(kernel, blocks, threads, addresses, 0, stream);
}

}  // namespace breakeven::cuda

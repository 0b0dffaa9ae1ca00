#pragma once

#include <breakeven/errors.hpp>

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include <memory>
#include <string>

namespace breakeven::cuda {

struct Failure {
  std::string message;
  bool out_of_memory = false;
};

inline Failure failure_of(cudaError_t status) {
  return {std::string(cudaGetErrorString(status)) + " (CUDA error " + std::to_string(status) + ")",
          status == cudaErrorMemoryAllocation};
}

inline Failure failure_of(CUresult status) { return failure_of(static_cast<cudaError_t>(status)); }

/// A library that finds no room for its handle or its kernels reports an internal error. That must
/// not count against the device, which works again once the card has room. The query fails after a
/// sticky error.
inline bool is_card_full() {
  constexpr std::size_t enough_bytes = std::size_t{256} << 20;
  std::size_t free = 0;
  std::size_t total = 0;
  return cudaMemGetInfo(&free, &total) == cudaSuccess && free < enough_bytes;
}

inline Failure library_failure(const std::string& name, bool could_not_allocate) {
  if (!could_not_allocate && is_card_full()) {
    return {name + ", with the card's memory full", true};
  }
  return {name, could_not_allocate};
}

inline Failure failure_of(cublasStatus_t status) {
  return library_failure(cublasGetStatusName(status), status == CUBLAS_STATUS_ALLOC_FAILED);
}

inline Failure failure_of(cusolverStatus_t status) {
  return library_failure("cuSOLVER status " + std::to_string(status),
                         status == CUSOLVER_STATUS_ALLOC_FAILED);
}

/// Every vendor status passes through here. All four kinds use 0 for success.
template <class Status>
void check(Status status, const char* step) {
  if (status == Status{}) {
    return;
  }
  const Failure failure = failure_of(status);
  if (failure.out_of_memory) {
    throw OutOfMemory(step + (": " + failure.message));
  }
  throw DeviceError(step + (": " + failure.message));
}

template <auto Destroy>
struct Release {
  void operator()(auto* handle) const noexcept { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Destroy>>;

/// Owns the handle that `create` writes through its first argument.
template <class HandleOwner, class Create, class... Arguments>
HandleOwner make(const char* step, Create create, Arguments... arguments) {
  typename HandleOwner::pointer handle = nullptr;
  check(create(&handle, arguments...), step);
  return HandleOwner(handle);
}

}  // namespace breakeven::cuda

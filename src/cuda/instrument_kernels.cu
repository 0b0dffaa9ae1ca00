#include "cuda/instrument_kernels.hpp"
#include "cuda/launch.hpp"

namespace breakeven::cuda {
namespace {

__device__ std::uint64_t now_nanoseconds() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void hold(const volatile std::uint32_t* flag, std::uint64_t nanoseconds) {
  const std::uint64_t end = now_nanoseconds() + nanoseconds;
  while (*flag == 0 && now_nanoseconds() < end) {
  }
}

__global__ void copy(ulonglong2* to, const ulonglong2* from, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) {
    to[i] = from[i];
  }
}

constexpr unsigned bulk_bytes = 16 << 10;

#if __CUDA_ARCH__ >= 900

// On compute capability 12, the older form is a system call, for which the driver is reported to
// set gigabytes aside.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define OWN_SHARED_MEMORY "shared::cta"
#else
#define OWN_SHARED_MEMORY "shared::cluster"
#endif

/// A block's one thread has the engine fetch a piece into shared memory, and then send it on.
__global__ void bulk_copy(char* to, const char* from, std::size_t bytes) {
  __shared__ alignas(128) char piece[bulk_bytes];
  __shared__ std::uint64_t arrivals;
  const std::size_t offset = std::size_t{blockIdx.x} * bulk_bytes;
  const auto size = static_cast<unsigned>(min(bytes - offset, std::size_t{bulk_bytes}));
  asm volatile(
      "{ .reg .pred done;\n"
      "mbarrier.init.shared::cta.b64 [%1], 1;\n"
      "fence.proxy.async;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%1], %4;\n"
      "cp.async.bulk." OWN_SHARED_MEMORY
      ".global.mbarrier::complete_tx::bytes [%0], [%3], %4, [%1];\n"
      "waiting: mbarrier.try_wait.parity.shared::cta.b64 done, [%1], 0;\n"
      "@!done bra waiting;\n"
      "cp.async.bulk.global.shared::cta.bulk_group [%2], [%0], %4;\n"
      "cp.async.bulk.commit_group;\n"
      "cp.async.bulk.wait_group 0; }" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(piece))),
      "r"(static_cast<unsigned>(__cvta_generic_to_shared(&arrivals))), "l"(to + offset),
      "l"(from + offset), "r"(size)
      : "memory");
}

#else

__global__ void bulk_copy(char* /*to*/, const char* /*from*/, std::size_t /*bytes*/) { __trap(); }

#endif

__global__ void chase(const char* table, std::uint64_t mask, volatile std::uint64_t* offset,
                      std::uint64_t steps) {
  std::uint64_t at = *offset;
#pragma unroll 1
  for (std::uint64_t step = 0; step < steps; ++step) {
    at = *reinterpret_cast<const volatile std::uint64_t*>(table + (at & mask));
  }
  *offset = at;
}

}  // namespace

cudaError_t load_instrument_kernels() {
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaFuncGetAttributes(&attributes, hold);
  status = status != cudaSuccess ? status : cudaFuncGetAttributes(&attributes, copy);
  return status != cudaSuccess ? status : cudaFuncGetAttributes(&attributes, chase);
}

cudaError_t launch_hold(cudaStream_t stream, const std::uint32_t* flag, std::uint64_t nanoseconds) {
  return launch(hold, 1, 1, stream, flag, nanoseconds);
}

cudaError_t launch_copy(cudaStream_t stream, void* to, const void* from, std::size_t bytes) {
  constexpr unsigned threads = 256;
  const std::size_t count = (bytes + sizeof(ulonglong2) - 1) / sizeof(ulonglong2);
  return launch(copy, static_cast<unsigned>((count + threads - 1) / threads), threads, stream,
                static_cast<ulonglong2*>(to), static_cast<const ulonglong2*>(from), count);
}

bool load_bulk_copy() { return is_built_for_hopper(bulk_copy); }

cudaError_t launch_bulk_copy(cudaStream_t stream, void* to, const void* from, std::size_t bytes) {
  return launch(bulk_copy, static_cast<unsigned>((bytes + bulk_bytes - 1) / bulk_bytes), 1, stream,
                static_cast<char*>(to), static_cast<const char*>(from), bytes);
}

cudaError_t launch_chase(cudaStream_t stream, const void* table, std::uint64_t mask,
                         std::uint64_t* offset, std::uint64_t steps) {
  return launch(chase, 1, 1, stream, static_cast<const char*>(table), mask, offset, steps);
}

}  // namespace breakeven::cuda

// A program that has device memory and streams of its own.
#include "tests/support/contexts.hpp"

#include <cuda_runtime_api.h>

#include <thread>

namespace breakeven::testing {
namespace {

using ProgramsOwnCuda = DeviceTest;

TEST_F(ProgramsOwnCuda, ItsMemoryIsUsedOnlyAfterItsStreamHasFilledIt) {
  constexpr Index n = 50;
  constexpr std::size_t bytes = n * n * sizeof(double);
  cudaStream_t stream = nullptr;
  void* on_device = nullptr;
  void* pinned = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&on_device, 2 * bytes), cudaSuccess);
  ASSERT_EQ(cudaMallocHost(&pinned, bytes), cudaSuccess);
  const auto both = col_major(static_cast<double*>(on_device), n, 2 * n).in(MemorySpace::device);
  const auto a = both.block(0, 0, n, n);
  const auto c = both.block(0, n, n, n);
  const auto b = col_major(static_cast<double*>(pinned), n, n).in(MemorySpace::pinned);
  const cudaHostFn_t fill_slowly = [](void* memory) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    std::fill_n(static_cast<double*>(memory), n * n, 2);
  };
  for (const Mode mode : {Mode::gpu, Mode::cpu}) {
    std::fill_n(b.data(), n * n, 0);
    cudaMemsetAsync(on_device, 0, 2 * bytes, stream);
    cudaLaunchHostFunc(stream, fill_slowly, pinned);
    cudaMemcpyAsync(a.data(), pinned, bytes, cudaMemcpyDefault, stream);
    EXPECT_TRUE(
        ran_on(mode, gemm(forced_context(), 1, a.after(stream), b.after(stream), 0, c, {mode})));
    std::vector<double> result(n * n);
    ASSERT_EQ(cudaMemcpy(result.data(), c.data(), bytes, cudaMemcpyDefault), cudaSuccess);
    EXPECT_EQ(std::ranges::count(result, 4.0 * n), n * n);
  }
  EXPECT_THROW(gemm(forced_context(), 1, b.in(MemorySpace::device), a, 0, c), InvalidArgument);
  cudaFreeHost(pinned);
  cudaFree(on_device);
  cudaStreamDestroy(stream);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

}  // namespace
}  // namespace breakeven::testing

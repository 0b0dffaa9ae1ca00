// A program that uses the card for itself between our calls.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <thread>

namespace breakeven::testing {
namespace {

#if CUDA_VERSION >= 13000
CUresult create_context(CUcontext* context) { return cuCtxCreate(context, nullptr, 0, 0); }
#else
CUresult create_context(CUcontext* context) { return cuCtxCreate(context, 0, 0); }
#endif

std::size_t free_on_card() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return free;
}

/// Takes all that the card will give.
std::vector<std::shared_ptr<void>> fill_card() {
  std::vector<std::shared_ptr<void>> blocks;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 4096;) {
    if (void* block = nullptr; cudaMalloc(&block, bytes) == cudaSuccess) {
      blocks.emplace_back(block, cudaFree);
    } else {
      bytes /= 2;
    }
  }
  static_cast<void>(cudaGetLastError());
  return blocks;
}

/// An update of three 72 MB matrices, whose right result is exact.
Decision large_update(Context& ctx) {
  constexpr Index n = 3000;
  const std::vector<double> a(n * n, 1);
  const std::vector<double> b(n * n, 2);
  std::vector<double> c(n * n, 5);
  Decision decision = gemm(ctx, 1, col_major(a.data(), n, n), col_major(b.data(), n, n), 3,
                           col_major(c.data(), n, n));
  EXPECT_EQ(std::ranges::count(c, 2.0 * n + 15), n * n);
  return decision;
}

using Neighbour = DeviceTest;

TEST_F(Neighbour, KeepsItsCurrentContextAndItsPendingError) {
  CUcontext primary = nullptr;
  CUcontext own = nullptr;
  void* too_much = nullptr;
  ASSERT_EQ(cudaMalloc(&too_much, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  ASSERT_EQ(cuCtxGetCurrent(&primary), CUDA_SUCCESS);
  ASSERT_EQ(create_context(&own), CUDA_SUCCESS);
  // Setting none only pops the thread's stack of contexts, so that must hold just one.
  ASSERT_EQ(cuCtxPopCurrent(&own), CUDA_SUCCESS);
  Context ctx(tiny_options());
  for (CUcontext chosen : {own, CUcontext{}, primary}) {
    ASSERT_EQ(cuCtxSetCurrent(chosen), CUDA_SUCCESS);
    for (const Check check : {check_gemm, check_gesv, check_eigh}) {
      EXPECT_TRUE(ran_on(Mode::gpu, check(ctx, {})));
      CUcontext current = nullptr;
      EXPECT_EQ(cuCtxGetCurrent(&current), CUDA_SUCCESS);
      EXPECT_EQ(current, chosen);
    }
  }
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  EXPECT_EQ(cuCtxDestroy(own), CUDA_SUCCESS);
}

TEST_F(Neighbour, MayTakeAllOfTheCardAndGiveItBack) {
  Context ctx(forced_options());
  ASSERT_TRUE(ctx.start_device());
  auto blocks = fill_card();
  // Small tiles may still fit in what its pool holds.
  EXPECT_NE(large_update(ctx).redo, Redo::device_failure);
  for (const Check check : {check_trsm, check_gesv, check_posv, check_eigh, check_svd, check_qr}) {
    const Decision decision = check(ctx, {.m = 90, .n = 80});
    EXPECT_NE(decision.redo, Redo::device_failure) << decision;
  }
  Context late(forced_options());
  EXPECT_NE(large_update(late).side, Side::gpu);
  blocks.clear();
  EXPECT_TRUE(ran_on(Mode::gpu, large_update(ctx))) << ctx.report();
  for (const Check check : {check_gesv, check_eigh}) {
    EXPECT_TRUE(ran_on(Mode::gpu, check(ctx, {})));
  }
}

TEST_F(Neighbour, GetsTheMemoryThatWeLeaveIdle) {
  constexpr std::size_t operand_bytes = std::size_t{200} << 20;
  Options options = forced_options();
  options.idle_seconds = 1;
  Context ctx(options);
  ASSERT_TRUE(ran_on(Mode::gpu, large_update(ctx)));
  const std::size_t before = free_on_card();
  for (int look = 0; look < 300 && free_on_card() < before + operand_bytes / 2; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_GE(free_on_card(), before + operand_bytes / 2);
}

TEST_F(Neighbour, KeepsTheGraphThatItIsCapturingOnAnotherThread) {
  cudaStream_t stream = nullptr;
  void* flag = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&flag, 1), cudaSuccess);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  ASSERT_EQ(cudaMemsetAsync(flag, 9, 1, stream), cudaSuccess);
  std::thread([&] {
    const auto is_capturing = [&] {
      cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
      cudaStreamIsCapturing(stream, &status);
      return status == cudaStreamCaptureStatusActive;
    };
    Context ctx(forced_options());
    ASSERT_TRUE(ctx.start_device());
    ASSERT_TRUE(is_capturing()) << "after the start";
    EXPECT_TRUE(ran_on(Mode::gpu, large_update(ctx)));
    ASSERT_TRUE(is_capturing()) << "after a product";
    int number = 0;
    for (const Check check : {check_gesv, check_posv, check_qr, check_eigh, check_svd}) {
      EXPECT_NE(check(ctx, {.m = 90, .n = 80}).side, Side::cpu);
      ASSERT_TRUE(is_capturing()) << "after solver " << number;
      ++number;
    }
  }).join();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamEndCapture(stream, &graph);
  // Asking leaves no error for the next test.
  ASSERT_EQ(cudaGetLastError(), cudaSuccess) << "after the Context's end";
  ASSERT_EQ(cudaGraphInstantiate(&ready, graph, 0), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(ready, stream), cudaSuccess);
  char value = 0;
  ASSERT_EQ(cudaMemcpy(&value, flag, 1, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(value, 9);
}

}  // namespace
}  // namespace breakeven::testing

// The program's own kernel faults while our calls run. That ends CUDA for the whole process, so
// this test has one to itself.
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

#include <cuda.h>

#include <latch>
#include <thread>

namespace breakeven::testing {
namespace {

constexpr const char* write_to_nowhere = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry fault(.param .u64 place) {
  .reg .u64 address;
  ld.param.u64 address, [place];
  st.global.u64 [address], address;
  ret;
})";

constexpr Index n = 2000;

/// Updates a matrix in place until the device is gone. Each round must double every element.
template <class Double>
int interrupted_rounds(std::latch& warm, const Double& double_it) {
  int interrupted = 0;
  std::vector<double> c(n * n);
  for (int round = 1;; ++round) {
    std::ranges::fill(c, round);
    const Decision decision = double_it(col_major(c.data(), n, n));
    EXPECT_EQ(std::ranges::count(c, 2.0 * round), n * n) << decision;
    interrupted += decision.redo == Redo::device_failure ? 1 : 0;
    if (round <= 2) {
      EXPECT_TRUE(ran_on(Mode::gpu, decision));
      warm.count_down();
    } else if (decision.reason == Reason::no_device || round == 1000) {
      return interrupted;
    }
  }
}

using StickyError = DeviceTest;

TEST_F(StickyError, LeavesRightResultsAndARetiredDevice) {
  CUcontext primary = nullptr;
  CUmodule module = nullptr;
  CUfunction fault = nullptr;
  ASSERT_EQ(cuDevicePrimaryCtxRetain(&primary, 0), CUDA_SUCCESS);
  ASSERT_EQ(cuCtxSetCurrent(primary), CUDA_SUCCESS);
  ASSERT_EQ(cuModuleLoadData(&module, write_to_nowhere), CUDA_SUCCESS);
  ASSERT_EQ(cuModuleGetFunction(&fault, module, "fault"), CUDA_SUCCESS);

  Context ctx(forced_options());
  std::vector<double> halves(n * n);
  for (Index i = 0; i < n; ++i) {
    halves[i * (n + 1)] = 0.5;
  }
  const std::vector<double> zeros(n * n);
  const auto half = col_major<const double>(halves.data(), n, n);
  const std::array<std::function<Decision(MatrixView<double>)>, 3> updates{
      [&](auto c) { return gemm(ctx, 1, half, col_major(zeros.data(), n, n), 2, c); },
      [&](auto c) { return trsm(ctx, 1, half, c); },
      [&](auto c) {
        std::vector<double> a = halves;
        return solve_in_place(ctx, col_major(a.data(), n, n), c);
      }};
  std::latch warm(2 * updates.size());
  std::atomic<int> interrupted{0};
  std::vector<std::jthread> threads;
  threads.reserve(updates.size());
  for (const auto& update : updates) {
    threads.emplace_back([&] { interrupted += interrupted_rounds(warm, update); });
  }
  warm.wait();
  CUdeviceptr nowhere = 8;
  std::array<void*, 1> arguments{&nowhere};
  EXPECT_EQ(cuLaunchKernel(fault, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr),
            CUDA_SUCCESS);
  threads.clear();

  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_GT(interrupted, 0);
  EXPECT_TRUE(mentions(text_of(ctx.report()), {"retired"}));
}

}  // namespace
}  // namespace breakeven::testing

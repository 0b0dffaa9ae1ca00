// The program resets the card between our calls. That ends every Context's use of it, so this test
// has a process to itself.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

#include <cuda_runtime_api.h>

namespace breakeven::testing {
namespace {

using DeviceReset = DeviceTest;

TEST_F(DeviceReset, LeavesRightResultsAndTheProgramsNewMemoryAlone) {
  constexpr std::size_t bytes = std::size_t{64} << 20;
  constexpr std::array checks{check_gemm, check_gesv, check_eigh};
  void* own = nullptr;
  {
    Context ctx(forced_options());
    for (const Check check : checks) {
      ASSERT_TRUE(ran_on(Mode::gpu, check(ctx, {})));
    }
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
    // It may well get the addresses that were ours.
    ASSERT_EQ(cudaMalloc(&own, bytes), cudaSuccess);
    ASSERT_EQ(cudaMemset(own, 7, bytes), cudaSuccess);
    for (const Check check : checks) {
      EXPECT_EQ(check(ctx, {}).side, Side::cpu);
    }
    EXPECT_TRUE(mentions(text_of(ctx.report()), {"the program has reset the device"}));
  }
  Context later(forced_options());
  EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(later, {})));

  std::vector<char> kept(bytes);
  ASSERT_EQ(cudaMemcpy(kept.data(), own, bytes, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(std::ranges::count(kept, 7), static_cast<Index>(bytes));
}

}  // namespace
}  // namespace breakeven::testing

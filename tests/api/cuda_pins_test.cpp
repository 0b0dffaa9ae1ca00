#include "tests/keeping/matrix.hpp"

#include <cuda_runtime_api.h>

namespace breakeven::testing {
namespace {

using KeptPins = DeviceTest;

TEST_F(KeptPins, ADownloadIntoMemoryThatTheProgramPinnedIsNeverMissed) {
  const double value = 1000;
  void* on_device = nullptr;
  ASSERT_EQ(cudaMalloc(&on_device, sizeof value), cudaSuccess);
  cudaMemcpy(on_device, &value, sizeof value, cudaMemcpyHostToDevice);
  for (const bool pins_first : {true, false}) {
    for (const std::size_t bytes : {LargeMatrix::bytes / 4, std::size_t{64}}) {
      SCOPED_TRACE(std::to_string(bytes) + (pins_first ? " bytes, first" : " bytes, later"));
      const LargeMatrix a;
      double* part = a.data() + LargeMatrix::order * 400 + 100;
      Context ctx(forced_options());
      for (int call = 0; call < 4; ++call) {
        if (call == (pins_first ? 0 : 2)) {
          ASSERT_EQ(cudaHostRegister(part, bytes, cudaHostRegisterDefault), cudaSuccess);
        }
        EXPECT_FALSE(check_product(ctx, a.view()).kept);
      }
      ASSERT_EQ(cudaMemcpy(part, on_device, sizeof value, cudaMemcpyDeviceToHost), cudaSuccess);
      check_product(ctx, a.view());
      cudaHostUnregister(part);
    }
  }
  cudaFree(on_device);
}

}  // namespace
}  // namespace breakeven::testing

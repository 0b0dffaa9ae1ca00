// What row-major operands cost on each side.
#include "policy/choose.hpp"
#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

constexpr Index n = 4096;
constexpr double matrix_bytes = 8.0 * n * n;

/// n systems at once.
Call solve_call(bool row_major) {
  Call call{.routine = Routine::solve_lu, .n = n, .k = n};
  std::byte* const somewhere = storage_of(&n, 1).data;
  call.a = call.b = call.c = {.data = somewhere, .ld = n, .turned = row_major};
  return call;
}

TEST(Turning, TheHostPaysForItsCopiesAndTheDeviceMovesNothingMore) {
  const Model model = model_of(data_centre);
  const Plan plain = choose(model, solve_call(false));
  const Plan turned = choose(model, solve_call(true));
  // a is copied in any case.
  EXPECT_GT(model.copy_seconds(matrix_bytes), 0);
  EXPECT_NEAR(*turned.cpu_seconds - *plain.cpu_seconds, model.copy_seconds(2 * matrix_bytes), 1e-9);
  const Tiling tiling = model.tiling(solve_call(true));
  EXPECT_EQ(tiling.upload_bytes + tiling.download_bytes, 3 * matrix_bytes);
  EXPECT_EQ(tiling.host_copy_bytes, 0);
}

TEST(Turning, ASolverFactorsWhileTheRestOfItsRowMajorInputsTravels) {
  const Model model = model_of(data_centre);
  const Tiling plain = model.tiling(solve_call(false));
  const Tiling turned = model.tiling(solve_call(true));
  EXPECT_GT(turned.depth, 0);
  EXPECT_LT(turned.lead_in, 1);
  EXPECT_EQ(turned.lead_in, plain.lead_in);
}

TEST(Turning, ADeviceWithNoRoomToTurnThemPaysForTheHostsCopiesToo) {
  Machine machine = data_centre;
  machine.limits.device_bytes = static_cast<std::size_t>(2.5 * matrix_bytes);
  const Model model = model_of(machine);
  EXPECT_EQ(model.tiling(solve_call(true)).host_copy_bytes, 2 * matrix_bytes);
  EXPECT_NEAR(
      *choose(model, solve_call(true)).gpu_seconds - *choose(model, solve_call(false)).gpu_seconds,
      model.copy_seconds(2 * matrix_bytes), 1e-9);
}

}  // namespace
}  // namespace breakeven::testing

// The drop-in forwards calls up to Router::bypass_flops at almost no cost, so small calls must end
// up below it whatever the profile holds.
#include "api/context_access.hpp"
#include "tests/support/temporary_folder.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

TEST(Bypass, SmallCallsBypassWhileASavedDeviceFailureAwaitsItsRetry) {
  const TemporaryFolder folder;
  const Options options{.profile = folder.path(),
                        .backend = folder.path() / "missing.so",
                        .calibrate = Calibrate::on_demand};
  Context(options).calibrate({.routines = {"dgemm"}});

  const Context ctx(options);
  const Family dgemm{Routine::gemm, ScalarType::d};
  const double bypass = detail::ContextAccess::router(ctx).bypass_flops(dgemm);
  EXPECT_GE(bypass, flops(square_call(dgemm, 8)));
  EXPECT_LT(bypass, flops(square_call(dgemm, 8192)));
}

}  // namespace
}  // namespace breakeven::testing

#include "policy/split.hpp"

#include "policy/choose.hpp"
#include "tests/policy/machines.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

TEST(Split, CoversTheLongerSideExactlyOnce) {
  const Model model = model_of(data_centre);
  const std::array<const Model*, 3> devices{&model, nullptr, &model};
  for (const Call& call :
       {gemm_call(1, 1, 9), gemm_call(5003, 7, 900), gemm_call(8192, 8193, 8192)}) {
    for (const Split& split : {even_split(call, devices), balanced_split(call, model, devices)}) {
      Index end = 0;
      for (const Range share : split.shares) {
        EXPECT_EQ(share.begin, std::exchange(end, share.end));
      }
      EXPECT_EQ(end, std::max(call.m, call.n));
      EXPECT_TRUE(split.shares[2].empty());
    }
  }
}

TEST(Split, DoesNotPayBesideADeviceThatIsFarFaster) {
  const Model model = model_of(data_centre);
  for (const Index n : {1024, 4096, 16384}) {
    const Call call = gemm_call(n, n, n);
    EXPECT_FALSE(pays(balanced_split(call, model, std::array{&model}),
                      choose(model, call).gpu_seconds.value()));
  }
}

TEST(SplitExperience, KeepsOnlyASplitThatMeasuresFaster) {
  const Call call = gemm_call(100, 100, 100);
  for (const double split_seconds : {0.7, 1.1}) {
    SplitExperience experience;
    int splits = 0;
    for (int i = 0; i < 20; ++i) {
      if (experience.allows()) {
        ++splits;
        experience.observe_split(call, {}, {}, split_seconds);
      } else {
        experience.observe_whole(call, 1);
      }
    }
    EXPECT_EQ(splits, split_seconds < 1 ? 18 : 2);
  }
}

}  // namespace
}  // namespace breakeven::testing

#include "policy/demand.hpp"

#include "routines/batch.hpp"

#include <gtest/gtest.h>

namespace breakeven {
namespace {

constexpr Family dsyrk{Routine::syrk, ScalarType::d};
constexpr double probe_seconds = 0.25;

TEST(Demand, ShortCallsNeverJustifyAProbe) {
  Demand demand;
  for (int call = 0; call < 10000; ++call) {
    demand.observe(square_call(dsyrk, 100), 5e-4);
  }
  EXPECT_FALSE(demand.justifies(dsyrk, 0, probe_seconds));
}

TEST(Demand, TinyCallsNeverJustifyAProbeThoughEveryOneIsStalled) {
  for (const Family family : all_families()) {
    if (is_batch(family.routine)) {
      continue;  // Its square call has many items.
    }
    Demand demand;
    for (int call = 0; call < 1000; ++call) {
      demand.observe(square_call(family, 8), 1e-2);
    }
    EXPECT_FALSE(demand.justifies(family, 0, probe_seconds)) << family.name();
  }
}

TEST(Demand, LongCallsAddUpWithinTheirOwnFamily) {
  Demand demand;
  demand.observe(square_call(dsyrk, 4000), 0.4);
  EXPECT_FALSE(demand.justifies(dsyrk, 0, probe_seconds));
  demand.observe(square_call(dsyrk, 4000), 0.4);
  EXPECT_TRUE(demand.justifies(dsyrk, 0, probe_seconds));
  EXPECT_FALSE(demand.justifies({Routine::syrk, ScalarType::s}, 0, probe_seconds));
  demand.forget(dsyrk);
  EXPECT_FALSE(demand.justifies(dsyrk, 0, probe_seconds));
}

TEST(Demand, OneComingCallCanJustifyAProbe) {
  EXPECT_TRUE(Demand().justifies(dsyrk, 10, probe_seconds));
}

TEST(Demand, AShortCallThatWasInterruptedDoesNotCount) {
  Demand demand;
  demand.observe(square_call(dsyrk, 100), 1e-4);
  demand.observe(square_call(dsyrk, 100), 10);
  EXPECT_FALSE(demand.justifies(dsyrk, 0, probe_seconds));
  EXPECT_EQ(demand.uncounted_flops(dsyrk), 1e6);
}

}  // namespace
}  // namespace breakeven

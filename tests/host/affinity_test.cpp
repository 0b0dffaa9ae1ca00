#include "system/affinity.hpp"

#include <gtest/gtest.h>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <thread>

namespace breakeven::host {
namespace {

TEST(Affinity, ReadsTheKernelsLists) {
  EXPECT_EQ(system::parse_cpu_list("0-2,8,10-11"), (system::Cpus{0, 1, 2, 8, 10, 11}));
  EXPECT_EQ(system::parse_cpu_list(""), system::Cpus{});
  EXPECT_EQ(system::parse_cpu_list("none"), system::Cpus{});
}

TEST(Affinity, BindsOnlyToALargeEnoughPartOfTheAllowedCpus) {
  const system::Cpus both_nodes = system::parse_cpu_list("0-15");
  EXPECT_EQ(system::cpus_to_bind(both_nodes, system::parse_cpu_list("8-23"), 8),
            system::parse_cpu_list("8-15"));
  EXPECT_EQ(system::cpus_to_bind(both_nodes, system::parse_cpu_list("12-23"), 8), system::Cpus{});
  EXPECT_EQ(system::cpus_to_bind(both_nodes, both_nodes, 8), system::Cpus{});
  EXPECT_EQ(system::cpus_to_bind(both_nodes, {}, 8), system::Cpus{});
}

TEST(Affinity, AShorterSliceKeepsAThreadsPolicyAndNiceness) {
  std::thread([] {
    const sched_param none{};
    ASSERT_EQ(sched_setscheduler(0, SCHED_BATCH, &none), 0);
    ASSERT_EQ(setpriority(PRIO_PROCESS, gettid(), 19), 0);
    system::shorten_time_slice();
    EXPECT_EQ(sched_getscheduler(0), SCHED_BATCH);
    EXPECT_EQ(getpriority(PRIO_PROCESS, gettid()), 19);
  }).join();
}

TEST(Affinity, BindingOneThreadLeavesTheProcessAlone) {
  const system::Cpus before = system::allowed_cpus();
  int ran_on = -1;
  std::thread([&] {
    system::bind_thread({before.back()});
    ran_on = sched_getcpu();
  }).join();
  EXPECT_EQ(ran_on, before.back());
  EXPECT_EQ(system::allowed_cpus(), before);
}

}  // namespace
}  // namespace breakeven::host

#include "system/machine.hpp"

#include "tests/support/temporary_folder.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <fstream>

namespace breakeven::testing {
namespace {

class CpuQuota : public ::testing::Test {
 protected:
  void write(const std::filesystem::path& file, const char* line) const {
    create_directories((mount_.path() / file).parent_path());
    std::ofstream(mount_.path() / file) << line << '\n';
  }

  [[nodiscard]] std::optional<double> quota(const char* group) const {
    return system::cpu_quota(mount_.path(), group);
  }

 private:
  TemporaryFolder mount_;
};

TEST_F(CpuQuota, IsTheTightestOfAGroupAndItsAncestors) {
  write("cpu.max", "max 100000");
  write("pod/cpu.max", "250000 100000");
  write("pod/loose/cpu.max", "800000 100000");
  write("pod/tight/cpu.max", "50000 100000");
  EXPECT_EQ(quota("/"), std::nullopt);
  EXPECT_EQ(quota("/pod/loose"), 2.5);
  EXPECT_EQ(quota("/pod/tight"), 0.5);
}

TEST_F(CpuQuota, ReadsVersionOneGroups) {
  write("cpu.cfs_quota_us", "-1");
  write("cpu.cfs_period_us", "100000");
  write("job/cpu.cfs_quota_us", "300000");
  write("job/cpu.cfs_period_us", "100000");
  EXPECT_EQ(quota("/"), std::nullopt);
  EXPECT_EQ(quota("/job"), 3);
}

TEST_F(CpuQuota, AContainerSeesItsOwnGroupAtTheMount) {
  write("cpu.max", "200000 100000");
  EXPECT_EQ(quota("/docker/not/mounted"), 2);
}

TEST_F(CpuQuota, IgnoresFilesThatMakeNoSense) {
  for (const char* line : {"", "many", "100000", "100000 0"}) {
    write("cpu.max", line);
    EXPECT_EQ(quota("/"), std::nullopt) << line;
  }
}

TEST(UsableCores, FollowTheAffinityMask) {
  cpu_set_t saved;
  ASSERT_EQ(sched_getaffinity(0, sizeof saved, &saved), 0);
  EXPECT_LE(system::usable_cores(), CPU_COUNT(&saved));
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(system::usable_cores(), 1);
  ASSERT_EQ(sched_setaffinity(0, sizeof saved, &saved), 0);
}

}  // namespace
}  // namespace breakeven::testing

#include "system/launcher.hpp"

#include "system/machine.hpp"
#include "tests/cluster/launched_as.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace breakeven::testing {
namespace {

using Settings = std::map<std::string, std::string>;
using Place = std::vector<int>;

/// The rank and the job's size, and both on the node. Empty if it is no rank.
Place place_with(const Settings& settings) {
  const LaunchedAs launched(settings);
  const auto rank = system::launched_rank();
  return rank ? Place{rank->number, rank->job_size, rank->local_number, rank->local_size} : Place{};
}

Settings slurm_task(const std::string& tasks_per_node, const std::string& node) {
  return {{"SLURM_PROCID", "9"},
          {"SLURM_STEP_NUM_TASKS", "11"},
          {"SLURM_LOCALID", "1"},
          {"SLURM_STEP_TASKS_PER_NODE", tasks_per_node},
          {"SLURM_NODEID", node}};
}

TEST(Launcher, ReadsHydrasVariables) {
  EXPECT_EQ(place_with({{"PMI_RANK", "5"},
                        {"PMI_SIZE", "8"},
                        {"MPI_LOCALRANKID", "1"},
                        {"MPI_LOCALNRANKS", "4"}}),
            (Place{5, 8, 1, 4}));
}

TEST(Launcher, ReadsCrayPalssVariables) {
  EXPECT_EQ(
      place_with({{"PALS_RANKID", "5"}, {"PALS_LOCAL_RANKID", "1"}, {"PALS_LOCAL_SIZE", "4"}}),
      (Place{5, system::Rank::unknown_job_size, 1, 4}));
}

TEST(Launcher, FindsItsNodeInSlurmsList) {
  EXPECT_EQ(place_with(slurm_task("4(x2),3", "1")), (Place{9, 11, 1, 4}));
  EXPECT_EQ(place_with(slurm_task("4(x2),3", "2")), (Place{9, 11, 1, 3}));
  EXPECT_EQ(place_with(slurm_task("5,2(x3)", "3")), (Place{9, 11, 1, 2}));
}

TEST(Launcher, MpirunCountsBeforeTheSlurmStepThatStartedIt) {
  const LaunchedAs rank(2, 3, 6);
  EXPECT_EQ(place_with(slurm_task("11", "0")), (Place{2, 6, 2, 3}));
}

TEST(Launcher, ABatchScriptOrAJobOfOneIsNoRank) {
  EXPECT_EQ(place_with({{"SLURM_PROCID", "0"},
                        {"SLURM_LOCALID", "0"},
                        {"SLURM_NODEID", "0"},
                        {"SLURM_NTASKS", "4"},
                        {"SLURM_TASKS_PER_NODE", "4"}}),
            Place{});
  const LaunchedAs alone(0, 1);
  EXPECT_EQ(place_with(slurm_task("11", "0")), Place{});
}

TEST(Launcher, VariablesThatMakeNoSenseAreIgnored) {
  for (const char* list : {"", "4", "4(x", "4(x)", "4(x0),4", "4,1", "4,12", "4,-3", "4,3x"}) {
    EXPECT_EQ(place_with(slurm_task(list, "1")), Place{}) << list;
  }
  EXPECT_EQ(place_with(slurm_task("4", "99999999999")), Place{});
}

TEST(Launcher, RanksThatAreNotBoundShareTheCores) {
  const int cores = system::usable_cores();
  for (const int ranks : {1, 2, 1000}) {
    const LaunchedAs launched(0, ranks, 1000);
    EXPECT_EQ(system::cores_of(system::launched_rank().value()), std::max(cores / ranks, 1));
  }
}

}  // namespace
}  // namespace breakeven::testing

#include "system/launcher.hpp"

#include "basics/formatted.hpp"
#include "system/affinity.hpp"
#include "system/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <sstream>

namespace breakeven::system {
namespace {

struct LauncherVariables {
  const char* number;
  /// Null if the launcher does not tell it.
  const char* job_size;
  const char* local_number;
  const char* local_size;
  /// If set, `local_size` lists every node's count, and this says which is meant.
  const char* node = nullptr;
};

// Slurm is last, because mpirun's ranks inherit the variables of the step that started its
// daemons. A batch script has no step variables, so it is no rank.
constexpr std::array<LauncherVariables, 5> launchers{{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK",
     "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PALS_RANKID", nullptr, "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE",
     "SLURM_NODEID"},
}};

constexpr int most_local_ranks = 1 << 16;

/// Negative unless all of `text` is a count.
int count_in(std::string_view text) {
  int count = -1;
  const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
  return end == text.end() ? count : -1;
}

/// Reads Slurm's notation, in which "4(x2),3" is 4, 4 and 3. Negative if there is no such node.
int tasks_on_node(const std::string& list, int node) {
  std::istringstream items(list);
  for (std::string item; node >= 0 && std::getline(items, item, ',');) {
    const std::size_t open = item.ends_with(')') ? item.find("(x") : std::string::npos;
    const int nodes =
        open == std::string::npos ? 1 : count_in(item.substr(open + 2, item.size() - open - 3));
    if (nodes < 1) {
      break;
    }
    if (node < nodes) {
      return count_in(item.substr(0, open));
    }
    node -= nodes;
  }
  return -1;
}

bool started_with(int pid, const std::string& setting) {
  std::ifstream settings(formatted("/proc/{}/environ", pid));
  for (std::string entry; std::getline(settings, entry, '\0');) {
    if (entry == setting) {
      return true;
    }
  }
  return false;
}

int parent_of(int pid) {
  // The line is "pid (name) state parent ...", and the name may hold anything.
  const std::string line = first_line(formatted("/proc/{}/stat", pid));
  char state = 0;
  int parent = 0;
  std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
  return parent;
}

/// Scripts may stand between the launcher and this process. They have the rank's number too.
int find_launcher(const LauncherVariables& names) {
  const std::string setting = formatted("{}={}", names.number, environment(names.number));
  int pid = getppid();
  while (pid > 1 && started_with(pid, setting)) {
    pid = parent_of(pid);
  }
  return pid;
}

}  // namespace

std::optional<Rank> launched_rank() {
  const auto count = [](const char* name) { return count_in(environment(name)); };
  for (const LauncherVariables& names : launchers) {
    const int job_size = names.job_size != nullptr ? count(names.job_size) : Rank::unknown_job_size;
    Rank rank{count(names.number), job_size, count(names.local_number),
              names.node != nullptr
                  ? tasks_on_node(environment(names.local_size), count(names.node))
                  : count(names.local_size)};
    if (rank.number < 0 || rank.number >= rank.job_size || rank.local_number < 0 ||
        rank.local_number >= rank.local_size ||
        rank.local_size > std::min(rank.job_size, most_local_ranks)) {
      continue;
    }
    if (rank.job_size == 1) {
      break;
    }
    rank.launcher_pid = find_launcher(names);
    return rank;
  }
  return std::nullopt;
}

int cores_of(const Rank& rank) {
  // A launcher deals out the CPUs that it may use itself, unless it has been bound to a few.
  const Cpus own = allowed_cpus();
  const Cpus dealt = allowed_cpus(rank.launcher_pid);
  const auto on_node = std::ranges::includes(dealt, own)
                           ? static_cast<int>(dealt.size())
                           : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return std::clamp(cores_within_quota(on_node) / rank.local_size, 1, usable_cores());
}

}  // namespace breakeven::system

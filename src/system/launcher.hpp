#pragma once

#include <limits>
#include <optional>

// What mpirun, srun and their kin tell a process through its environment.
namespace breakeven::system {

/// This process's place in a job of several.
struct Rank {
  /// Cray PALS does not say, so its jobs count as the largest.
  static constexpr int unknown_job_size = std::numeric_limits<int>::max();

  int number = 0;
  int job_size = 1;
  int local_number = 0;  ///< Among the ranks on this node.
  int local_size = 1;
  /// The process that started this node's ranks. It tells them from those of another job.
  int launcher_pid = 0;
};

/// Empty without a launcher, if its variables make no sense, and in a job of one rank, which has
/// nobody to share or agree with.
std::optional<Rank> launched_rank();

/// The rank's even share of the job's cores on this node, but no more than it may use itself.
int cores_of(const Rank& rank);

}  // namespace breakeven::system

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace breakeven::system {

/// The cores that this process can keep busy: its affinity mask, cut to its cgroup's CPU quota.
int usable_cores();

/// `cpus`, cut to the CPU quota of this process's cgroup. At least 1.
int cores_within_quota(int cpus);

/// The tightest CPU quota, in cores, of the cgroup `group` and its ancestors under `mount`.
std::optional<double> cpu_quota(const std::filesystem::path& mount,
                                const std::filesystem::path& group);

std::string cpu_name();

std::size_t physical_memory_bytes();

/// Whether `ulimit -v` leaves so little room, beyond this many bytes, that what the program needs
/// could go to our threads' stacks and heaps, or to a device's memory, which counts too.
bool is_short_of_addresses(double bytes = 0);

/// The first line of a small system file; empty if it cannot be read.
std::string first_line(const std::filesystem::path& file);

/// Whether this is one of our own threads. The program may be changing its environment meanwhile,
/// so they read none of it, and start no library that would.
inline constinit thread_local bool is_helper_thread = false;

/// An environment variable's value; empty if it is not set.
std::string environment(const char* name);

}  // namespace breakeven::system

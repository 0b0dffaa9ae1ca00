#include "system/machine.hpp"

#include "system/affinity.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace breakeven::system {
namespace {

std::optional<double> quota_in(const std::filesystem::path& folder) {
  std::string text = first_line(folder / "cpu.max");
  if (text.empty()) {  // cgroup v1
    text = first_line(folder / "cpu.cfs_quota_us") + " " + first_line(folder / "cpu.cfs_period_us");
  }
  double quota = 0;
  double period = 0;
  std::istringstream(text) >> quota >> period;
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

bool is_short_of_addresses(double bytes) {
  // The C library sets 64 MiB aside for each thread that allocates.
  constexpr double margin_bytes = 1 << 30;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return false;
  }
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * getpagesize() + bytes + margin_bytes > static_cast<double>(limit.rlim_cur);
}

std::string first_line(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<double> cpu_quota(const std::filesystem::path& mount,
                                const std::filesystem::path& group) {
  std::filesystem::path folder = mount;
  std::optional<double> tightest = quota_in(folder);
  for (const auto& component : group.relative_path()) {
    folder /= component;
    if (const auto quota = quota_in(folder)) {
      tightest = std::min(*quota, tightest.value_or(*quota));
    }
  }
  return tightest;
}

int usable_cores() { return cores_within_quota(static_cast<int>(allowed_cpus().size())); }

int cores_within_quota(int cpus) {
  double cores = cpus;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // Each line is id:controllers:path. cgroup v2 names no controllers.
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (controllers.empty() || ("," + controllers + ",").find(",cpu,") != std::string::npos) {
      const auto quota = cpu_quota("/sys/fs/cgroup/" + controllers, line.substr(second + 1));
      cores = std::min(cores, std::floor(quota.value_or(cores)));
    }
  }
  return std::max(static_cast<int>(cores), 1);
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  std::string family;
  std::string model;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::string value = line.substr(std::min(line.find(':') + 2, line.size()));
    if (line.starts_with("cpu family")) {
      family = value;
    } else if (line.starts_with("model name")) {
      // Virtual machines give many generations the same name; the numbers tell them apart.
      return std::string(value).append(" (").append(family).append("/").append(model).append(")");
    } else if (line.starts_with("model") || line.starts_with("CPU part")) {
      model = value;
    }
  }
  utsname system{};
  uname(&system);
  return std::string(system.machine) + " " + model;
}

std::size_t physical_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace breakeven::system

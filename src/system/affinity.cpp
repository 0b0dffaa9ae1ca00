#include "system/affinity.hpp"

#include "system/openmp_places.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace breakeven::system {
namespace {

/// One cpu_set_t holds only 1024 CPUs.
using Mask = std::array<cpu_set_t, 8>;
constexpr int most_cpus = 8 * sizeof(Mask);

}  // namespace

Cpus parse_cpu_list(std::string_view list) {
  Cpus cpus;
  while (!list.empty()) {
    int first = most_cpus;
    const char* end = std::from_chars(list.begin(), list.end(), first).ptr;
    int last = first;
    if (end != list.end() && *end == '-') {
      end = std::from_chars(end + 1, list.end(), last).ptr;
    }
    for (int cpu = std::max(first, 0); cpu <= last && cpu < most_cpus; ++cpu) {
      cpus.push_back(cpu);
    }
    list = {end == list.end() ? end : end + 1, list.end()};
  }
  return cpus;
}

Cpus allowed_cpus() {
  Cpus cpus;
  std::ranges::set_union(allowed_cpus(getpid()), openmp_places(), std::back_inserter(cpus));
  return cpus;
}

Cpus allowed_cpus(int pid) {
  Mask mask{};
  sched_getaffinity(pid, sizeof mask, mask.data());
  Cpus cpus;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) {
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

Cpus cpus_to_bind(const Cpus& allowed, const Cpus& local, std::size_t enough) {
  Cpus both;
  std::ranges::set_intersection(allowed, local, std::back_inserter(both));
  return both.size() < enough || both == allowed ? Cpus{} : both;
}

void bind_thread(const Cpus& cpus) {
  Mask mask{};
  for (const int cpu : cpus) {
    CPU_SET_S(cpu, sizeof mask, mask.data());
  }
  if (!cpus.empty()) {
    sched_setaffinity(0, sizeof mask, mask.data());
  }
}

void shorten_time_slice() {
  // The kernel's sched_attr, which glibc lacks before 2.41.
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_nanoseconds, deadline, period;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0) {
    attributes.slice_nanoseconds = 500'000;  // The default is 0.7 to 2.8 ms.
    syscall(SYS_sched_setattr, 0, &attributes, 0);
  }
}

Unbound::Unbound() {
  if (does_openmp_bind()) {
    saved_ = allowed_cpus(0);
    bind_thread(allowed_cpus());
  }
}

}  // namespace breakeven::system

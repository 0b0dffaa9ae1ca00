#include "remote/bell.hpp"

#include "basics/made_once.hpp"
#include "system/affinity.hpp"
#include "transfer/team.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cmath>

namespace breakeven::remote {

void Bell::ring() {
  ++rings_;
  if (has_sleepers()) {
    syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
  }
}

void Bell::sleep(std::uint32_t seen, Seconds limit) {
  const bool is_timed = std::isfinite(limit.count());
  const std::int64_t nanoseconds = is_timed ? std::llround(limit.count() * 1e9) : 0;
  const timespec time{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  ++sleepers_;
  syscall(SYS_futex, &rings_, FUTEX_WAIT, seen, is_timed ? &time : nullptr, nullptr, 0);
  --sleepers_;
}

bool has_few_cores() {
  return made_once([] { return system::allowed_cpus(getpid()).size() < 4; });
}

void spin_once() {
  if (has_few_cores()) {
    std::this_thread::yield();
  } else {
    transfer::relax_core();
  }
}

}  // namespace breakeven::remote

#pragma once

#include <string_view>
#include <vector>

namespace breakeven::system {

/// CPU numbers, in order.
using Cpus = std::vector<int>;

/// Reads the kernel's notation: "0-3,8".
Cpus parse_cpu_list(std::string_view list);

/// The CPUs that this process may run on, even if OpenMP has bound its threads to one each.
Cpus allowed_cpus();

/// Those of one thread, where 0 is the calling one; empty if there is no such thread.
Cpus allowed_cpus(int pid);

/// Those of `allowed` that are `local` to a device. Empty, meaning that no binding is wanted, if
/// that is all of them or fewer than `enough`.
Cpus cpus_to_bind(const Cpus& allowed, const Cpus& local, std::size_t enough);

/// Confines the calling thread, unless `cpus` is empty.
void bind_thread(const Cpus& cpus);

/// Lets the calling thread take its core from a busy one as soon as it wakes, from Linux 6.12. Its
/// share of the time stays the same.
void shorten_time_slice();

/// Where OpenMP binds threads, frees the calling one for a scope, so that the threads that it
/// starts are not all confined to its core. Afterwards it has the CPUs that it had before.
class Unbound {
 public:
  Unbound();
  Unbound(const Unbound&) = delete;
  Unbound& operator=(const Unbound&) = delete;
  ~Unbound() { bind_thread(saved_); }

 private:
  Cpus saved_;
};

}  // namespace breakeven::system

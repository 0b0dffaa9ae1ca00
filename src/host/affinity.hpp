#pragma once

#include <string_view>
#include <vector>

namespace breakeven::host {

/// CPU numbers, in order.
using Cpus = std::vector<int>;

/// Reads the kernel's notation: "0-3,8".
Cpus parse_cpu_list(std::string_view list);

/// The CPUs that this process may run on.
Cpus allowed_cpus();

/// The same for any process; empty if there is no such process.
Cpus allowed_cpus(int pid);

/// Those of `allowed` that are `local` to a device. Empty, meaning that no binding is wanted, if
/// that is all of them or fewer than `enough`.
Cpus cpus_to_bind(const Cpus& allowed, const Cpus& local, std::size_t enough);

/// Confines the calling thread, unless `cpus` is empty.
void bind_thread(const Cpus& cpus);

}  // namespace breakeven::host

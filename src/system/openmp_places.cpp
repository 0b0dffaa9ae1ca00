#include "system/openmp_places.hpp"

#include "system/fork_fence.hpp"
#include "system/machine.hpp"
#include "system/module.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <set>

namespace breakeven::system {
namespace {

/// GCC's, LLVM's, Intel's and NVIDIA's. A wheel adds a suffix to the name of its own copy.
bool is_openmp_runtime(const std::filesystem::path& file) {
  return std::ranges::any_of(
      std::array{"libgomp", "libomp", "libiomp", "libnvomp"},
      [&](const char* name) { return file.filename().string().starts_with(name); });
}

void add_places(void* runtime, std::set<int>& cpus) {
  const auto count = reinterpret_cast<int (*)()>(dlsym(runtime, "omp_get_num_places"));
  const auto size = reinterpret_cast<int (*)(int)>(dlsym(runtime, "omp_get_place_num_procs"));
  const auto list = reinterpret_cast<void (*)(int, int*)>(dlsym(runtime, "omp_get_place_proc_ids"));
  if (count == nullptr || size == nullptr || list == nullptr) {
    dlerror();
    return;
  }
  for (int place = 0; place < count(); ++place) {
    Cpus members(size(place));
    list(place, members.data());
    cpus.insert(members.begin(), members.end());
  }
}

}  // namespace

bool does_openmp_bind() {
  return !is_helper_thread &&
         std::ranges::any_of(
             std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
             [](const char* name) { return std::getenv(name) != nullptr; });
}

Cpus openmp_places() {
  static constinit std::atomic<const Cpus*> known{nullptr};
  if (const Cpus* cpus = known; cpus != nullptr || !does_openmp_bind()) {
    return cpus != nullptr ? *cpus : Cpus{};
  }
  const ForkFence fence;
  std::set<int> cpus;
  const Cpus own = allowed_cpus(0);
  for (const std::string& file : loaded_libraries()) {
    if (void* runtime =
            is_openmp_runtime(file) ? dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
      add_places(runtime, cpus);
    }
  }
  bind_thread(own);  // LLVM's runtime binds whichever thread first asks it anything.
  if (cpus.empty()) {
    return {};
  }
  return *(known = new Cpus(cpus.begin(), cpus.end()));
}

}  // namespace breakeven::system

// `breakeven calibrate -- PROGRAM` measures each BLAS inside the program, as that exits. Some load
// nowhere else, and the program may have set their threads.
#include "basics/variables.hpp"
#include "dropin/core.hpp"
#include "dropin/objects.hpp"
#include "system/uncancellable.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace breakeven::dropin {
namespace {

/// The process that is still to be measured. A forked child leaves it to its parent.
constinit std::atomic<pid_t> census_process{0};

/// For a program that another thread ends. Its libraries may have begun to shut down by now.
[[gnu::destructor]] void take_census() {
  if (census_process == 0 || census_process.exchange(0) != getpid()) {
    return;
  }
  const system::Uncancellable uncancellable;
  const std::vector<LibraryId> libraries = loaded_libraries({"dgemm", "dgetrf"});
  if (const Bridge* bridge = libraries.empty() ? nullptr : core()) {
    static_cast<void>(std::fflush(nullptr));  // The program's output must not wait for this.
    bridge->calibrate(libraries);
  }
}

/// A thread's own destructors run before any exit handler, while every library still works.
[[gnu::constructor]] void plan_census() {
  if (std::getenv(census_variable) != nullptr) {
    census_process = getpid();
    thread_local const struct AtExit {
      ~AtExit() { take_census(); }
    } at_exit;
  }
}

}  // namespace
}  // namespace breakeven::dropin

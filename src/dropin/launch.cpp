// Starts the device as the program is launched, if it gained last time or the user says so. Every
// other program pays a few system calls, and opens nothing.
#include "dropin/core.hpp"
#include "system/program.hpp"

#include <dlfcn.h>
#include <strings.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

/// For the core, which may be opened after the program has changed its folder or forked.
extern "C" BREAKEVEN_API const breakeven::system::Program* breakeven_blas_program() {
  static constinit breakeven::system::Program program;
  if (program.pid == 0) {
    program = breakeven::system::Program::identify();
  }
  return &program;
}

namespace breakeven::dropin {
namespace {

/// As bash does, whose own is not safe to call from another thread.
bool replaces_getenv() { return dlsym(RTLD_DEFAULT, "getenv") != dlsym(RTLD_NEXT, "getenv"); }

/// The core has the last word on both.
bool may_start_now() {
  const std::string marker = breakeven_blas_program()->early_marker();
  const char* start = std::getenv("BREAKEVEN_START");
  return (start != nullptr && strcasestr(start, "now") != nullptr && !replaces_getenv()) ||
         access(marker.c_str(), F_OK) == 0;
}

[[gnu::constructor]] void start_at_launch() {
  const int saved_errno = errno;
  if (const Bridge* bridge = may_start_now() ? core() : nullptr) {
    bridge->launch();
  }
  errno = saved_errno;
}

}  // namespace
}  // namespace breakeven::dropin

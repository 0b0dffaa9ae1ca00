// Has the device get ready as the program is launched, under `breakeven run` or if the user says
// so. Every other program opens nothing.
#include "basics/variables.hpp"
#include "dropin/core.hpp"

#include <strings.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace breakeven::dropin {
namespace {

/// The core has the last word on the user's setting.
bool should_launch() {
  const char* process = std::getenv(launch_variable);
  const char* start = std::getenv("BREAKEVEN_START");
  return (process != nullptr && std::strtol(process, nullptr, 10) == getpid()) ||
         (start != nullptr && strcasestr(start, "now") != nullptr);
}

[[gnu::constructor]] void start_at_launch() {
  const int saved_errno = errno;
  if (const Bridge* bridge = should_launch() ? core_for_now() : nullptr) {
    bridge->launch();
  }
  errno = saved_errno;
}

}  // namespace
}  // namespace breakeven::dropin

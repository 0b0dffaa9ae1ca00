// The functions of dropin.h. They check their arguments, and leave errno alone.
#include "dropin/core.hpp"
#include "dropin/objects.hpp"
#include "system/uncancellable.hpp"

#include <breakeven/dropin.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace breakeven::dropin {
namespace {

static_assert(static_cast<Mode>(BREAKEVEN_MODE_AUTO) == Mode::automatic &&
              static_cast<Mode>(BREAKEVEN_MODE_CPU) == Mode::cpu &&
              static_cast<Mode>(BREAKEVEN_MODE_GPU) == Mode::gpu);

/// It has no destructor, so it is still there for an exit handler.
thread_local std::array<char, 512> last_error{};

int failure(int code, const char* function, const char* problem) {
  static_cast<void>(
      std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, problem));
  return code;
}

int refuse(const char* function, const std::string& problem) {
  return failure(BREAKEVEN_ERROR_ARGUMENT, function, problem.c_str());
}

int refuse_null_buffer(const char* function, std::size_t size) {
  return refuse(function, "the buffer is null, but its size is " + std::to_string(size));
}

/// Calls `body(bridge, problem)`, which is negative if it fails.
template <class Body>
int with_core(const char* function, const Body& body) {
  const system::Uncancellable uncancellable;
  const int saved_errno = errno;
  int result = 0;
  if (const Bridge* bridge = core(); bridge == nullptr) {
    result = failure(BREAKEVEN_ERROR_NOT_LOADED, function, core_problem());
  } else {
    Problem problem{};
    result = body(*bridge, problem);
    if (result < 0) {
      failure(result, function, problem.data());
    }
  }
  errno = saved_errno;
  return result;
}

}  // namespace
}  // namespace breakeven::dropin

namespace dropin = breakeven::dropin;
using dropin::Bridge;
using dropin::current_settings;
using dropin::Problem;
using dropin::ReportFormat;

int breakeven_set_mode(int mode) {
  if (mode < BREAKEVEN_MODE_AUTO || mode > BREAKEVEN_MODE_GPU) {
    return dropin::refuse(
        __func__, "the mode is " + std::to_string(mode) + ", not 0 (auto), 1 (cpu) or 2 (gpu)");
  }
  return dropin::with_core(__func__, [&](const Bridge& /*bridge*/, Problem& /*problem*/) {
    dropin::exchange_choice(current_settings, static_cast<dropin::Settings::Choice>(mode));
    return 0;
  });
}

int breakeven_get_mode() {
  return dropin::with_core(__func__, [](const Bridge& bridge, Problem& problem) {
    return bridge.mode(current_settings, problem);
  });
}

int breakeven_get_report(int format, char* buffer, size_t size) {
  if (format != BREAKEVEN_FORMAT_TEXT && format != BREAKEVEN_FORMAT_JSON) {
    return dropin::refuse(__func__,
                          "the format is " + std::to_string(format) + ", not 0 (text) or 1 (JSON)");
  }
  if (buffer == nullptr && size > 0) {
    return dropin::refuse_null_buffer(__func__, size);
  }
  return dropin::with_core(__func__, [&](const Bridge& bridge, Problem& problem) {
    return bridge.report(current_settings, dropin::find_blas_libraries,
                         format == BREAKEVEN_FORMAT_JSON ? ReportFormat::json : ReportFormat::text,
                         {buffer, size}, problem);
  });
}

int breakeven_get_statistics(breakeven_statistics* statistics, size_t size) {
  constexpr std::size_t field = sizeof(std::int64_t);
  // No release will have so many fields, but a pointer or a negative number looks like this.
  constexpr std::size_t most = 4096;
  if (statistics == nullptr) {
    return dropin::refuse(__func__, "the struct is null");
  }
  if (size == 0 || size % field != 0 || size > most) {
    return dropin::refuse(
        __func__, "the size is " + std::to_string(size) + ", not that of a breakeven_statistics");
  }
  return dropin::with_core(__func__, [&](const Bridge& bridge, Problem& problem) {
    breakeven_statistics totals{};
    if (const int code = bridge.totals(current_settings, totals, problem); code < 0) {
      return code;
    }
    const std::size_t known = std::min(size, sizeof totals);
    std::memset(statistics, 0, size);
    std::memcpy(statistics, &totals, known);
    return static_cast<int>(known);
  });
}

int breakeven_get_statistics_json(char* buffer, size_t size) {
  if (buffer == nullptr && size > 0) {
    return dropin::refuse_null_buffer(__func__, size);
  }
  return dropin::with_core(__func__, [&](const Bridge& bridge, Problem& problem) {
    return bridge.statistics_json(current_settings, {buffer, size}, problem);
  });
}

int breakeven_reset_statistics() {
  return dropin::with_core(__func__, [](const Bridge& bridge, Problem& problem) {
    const int code = bridge.reset_statistics(problem);
    if (code == 0) {
      dropin::edit_settings(current_settings,
                            [](dropin::Settings& settings) { settings.counts_every_call = true; });
    }
    return code;
  });
}

int breakeven_begin_resident(const void* data, size_t bytes) {
  // No address space is so large, but a negative number looks like this.
  constexpr std::size_t most = std::size_t{1} << 57U;
  if (data == nullptr) {
    return dropin::refuse(__func__, "the address is null");
  }
  if (bytes > most) {
    return dropin::refuse(__func__, "the size is " + std::to_string(bytes) + " bytes");
  }
  return dropin::with_core(__func__, [&](const Bridge& bridge, Problem& problem) {
    return bridge.begin_resident(data, bytes, problem);
  });
}

int breakeven_end_resident(const void* data, size_t bytes) {
  return dropin::with_core(__func__, [&](const Bridge& bridge, Problem& problem) {
    return bridge.end_resident(data, bytes, problem);
  });
}

const char* breakeven_last_error() { return dropin::last_error.data(); }

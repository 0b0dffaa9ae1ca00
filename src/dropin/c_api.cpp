// The functions of dropin.h. They check their arguments, and let no exception out.
#include "dropin/core.hpp"
#include "dropin/objects.hpp"

#include <breakeven/dropin.h>
#include <breakeven/errors.hpp>

#include <dlfcn.h>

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

struct NotLoaded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

const Bridge& required_core() {
  const Bridge* bridge = core();
  if (bridge == nullptr) {
    const char* message = dlerror();
    throw NotLoaded(message != nullptr ? message : "cannot open " BREAKEVEN_SONAME);
  }
  return *bridge;
}

template <class Body>
int guarded(const char* function, const Body& body) {
  const int saved_errno = errno;
  int result = 0;
  try {
    result = body();
  } catch (const InvalidArgument& error) {
    result = failure(BREAKEVEN_ERROR_ARGUMENT, function, error.what());
  } catch (const NotLoaded& error) {
    result = failure(BREAKEVEN_ERROR_NOT_LOADED, function, error.what());
  } catch (const std::exception& error) {
    result = failure(BREAKEVEN_ERROR_FAILED, function, error.what());
  }
  errno = saved_errno;
  return result;
}

template <class Edit>
void edit_settings(const Edit& edit) {
  Settings before = current_settings;
  Settings after;
  do {
    after = before;
    edit(after);
  } while (!current_settings.compare_exchange_weak(before, after));
}

void check_buffer(const char* buffer, std::size_t size) {
  if (buffer == nullptr && size > 0) {
    throw InvalidArgument("the buffer is null, but its size is " + std::to_string(size));
  }
}

int deliver(const std::string& text, char* buffer, std::size_t size) {
  if (size > 0) {
    buffer[text.copy(buffer, size - 1)] = '\0';
  }
  return static_cast<int>(text.size());
}

std::vector<LibraryId> loaded_blas_libraries() {
  std::vector<LibraryId> found;
  for (const LoadedObject& object : loaded_objects()) {
    for (std::size_t naming = 0; naming < host::namings.size(); ++naming) {
      if (object.defines(host::namings[naming].fortran("dgemm").c_str())) {
        found.push_back({object.pin(), naming});
      }
    }
  }
  dlerror();  // The program must not find our failed look-ups there.
  return found;
}

}  // namespace
}  // namespace breakeven::dropin

using breakeven::InvalidArgument;
namespace dropin = breakeven::dropin;

int breakeven_set_mode(int mode) {
  return dropin::guarded(__func__, [&] {
    if (mode < BREAKEVEN_MODE_AUTO || mode > BREAKEVEN_MODE_GPU) {
      throw InvalidArgument("the mode is " + std::to_string(mode) +
                            ", not 0 (auto), 1 (cpu) or 2 (gpu)");
    }
    dropin::required_core();
    dropin::edit_settings([&](dropin::Settings& settings) {
      settings.choice = static_cast<dropin::Settings::Choice>(mode);
    });
    return 0;
  });
}

int breakeven_get_mode() {
  return dropin::guarded(__func__, [] {
    return static_cast<int>(dropin::required_core().mode(dropin::current_settings));
  });
}

int breakeven_get_report(int format, char* buffer, size_t size) {
  return dropin::guarded(__func__, [&] {
    if (format != BREAKEVEN_FORMAT_TEXT && format != BREAKEVEN_FORMAT_JSON) {
      throw InvalidArgument("the format is " + std::to_string(format) +
                            ", not 0 (text) or 1 (JSON)");
    }
    dropin::check_buffer(buffer, size);
    const std::string text = dropin::required_core().report(
        dropin::current_settings, dropin::loaded_blas_libraries, format == BREAKEVEN_FORMAT_JSON);
    return dropin::deliver(text, buffer, size);
  });
}

int breakeven_get_statistics(breakeven_statistics* statistics, size_t size) {
  return dropin::guarded(__func__, [&] {
    constexpr std::size_t field = sizeof(std::int64_t);
    // No release will have so many fields, but a pointer or a negative number looks like this.
    constexpr std::size_t most = 4096;
    if (statistics == nullptr) {
      throw InvalidArgument("the struct is null");
    }
    if (size == 0 || size % field != 0 || size > most) {
      throw InvalidArgument("the size is " + std::to_string(size) +
                            ", not that of a breakeven_statistics");
    }
    const breakeven_statistics totals = dropin::required_core().totals(dropin::current_settings);
    const std::size_t known = std::min(size, sizeof totals);
    std::memset(statistics, 0, size);
    std::memcpy(statistics, &totals, known);
    return static_cast<int>(known);
  });
}

int breakeven_get_statistics_json(char* buffer, size_t size) {
  return dropin::guarded(__func__, [&] {
    dropin::check_buffer(buffer, size);
    return dropin::deliver(dropin::required_core().statistics_json(dropin::current_settings),
                           buffer, size);
  });
}

int breakeven_reset_statistics() {
  return dropin::guarded(__func__, [] {
    dropin::required_core().reset_statistics();
    dropin::edit_settings([](dropin::Settings& settings) { settings.counts_every_call = true; });
    return 0;
  });
}

const char* breakeven_last_error() { return dropin::last_error.data(); }

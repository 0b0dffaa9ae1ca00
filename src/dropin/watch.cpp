// A module that `breakeven run --summary` preloads beside the drop-in. It times the heavy routines
// that are not routed, and notes what kind of program this is. No other run has these names.
#include "basics/variables.hpp"
#include "dropin/takeover.hpp"
#include "system/image.hpp"

#include <breakeven/export.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <tuple>
#include <vector>

namespace breakeven::dropin {
namespace {

void append_to_summary(const std::string& line) {
  const char* file = std::getenv(summary_variable);
  if (const int out = file == nullptr ? -1 : open(file, O_WRONLY | O_APPEND | O_CLOEXEC);
      out >= 0) {
    // A write that begins past `ulimit -f` would end the program.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
                        static_cast<rlim_t>(lseek(out, 0, SEEK_END)) < limit.rlim_cur) {
      [[maybe_unused]] const ssize_t written = write(out, line.data(), line.size());
    }
    close(out);
  }
}

std::vector<std::string> loaded_files() {
  std::vector<std::string> files;
  system::each_image([&](const system::Image& image) { files.emplace_back(image.path()); });
  return files;
}

Dl_info object_of(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

/// In a loaded file or its dependencies, which then stay loaded. Never this module's own.
void* defined_for(const char* file, const char* name) {
  void* handle = file == nullptr ? nullptr : dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  void* function = handle == nullptr ? nullptr : dlsym(handle, name);
  const void* own = object_of(reinterpret_cast<void*>(&object_of)).dli_fbase;
  if (function != nullptr && object_of(function).dli_fbase != own) {
    return function;
  }
  if (handle != nullptr) {
    dlclose(handle);
  }
  return nullptr;
}

/// What `caller` would have reached without this module.
void* definition(const char* name, const void* caller) {
  void* function = dlsym(RTLD_NEXT, name);
  function = function != nullptr ? function : defined_for(object_of(caller).dli_fname, name);
  for (const std::string& file :
       function != nullptr ? std::vector<std::string>{} : loaded_files()) {
    function = function != nullptr ? function : defined_for(file.c_str(), name);
  }
  dlerror();  // The program must not find our failed look-ups there.
  if (function == nullptr) {
    static_cast<void>(
        std::fprintf(stderr, "breakeven: symbol lookup error: no library defines %s\n", name));
    _exit(127);
  }
  return function;
}

/// The summary has that call's time already.
bool is_part_of_routed_call() {
  static const auto entry = reinterpret_cast<decltype(&BREAKEVEN_TAKEOVER_ENTRY)>(
      dlsym(RTLD_DEFAULT, BREAKEVEN_TAKEOVER_ENTRY_NAME));
  return entry != nullptr && entry()->is_nested();
}

struct Watched {
  const char* symbol;
  const char* routine;
  const void* caller = nullptr;
  void* function = nullptr;
};

/// All the time that this thread has reported, so that a routine is not charged for one beneath it.
thread_local double reported_seconds = 0;

void time_call(Watched& watched, const void* caller, void* first, std::va_list more) {
  if (watched.caller != caller) {
    watched.function = definition(watched.symbol, caller);
    watched.caller = caller;
  }
  // As many words as any of them takes, with the lengths of its flags.
  std::array<void*, 27> words{};
  for (void*& word : words) {
    word = va_arg(more, void*);
  }
  const double reported_before = reported_seconds;
  const auto start = std::chrono::steady_clock::now();
  std::apply(
      [&](auto... rest) {
        reinterpret_cast<void (*)(void*, decltype(rest)...)>(watched.function)(first, rest...);
      },
      words);
  const auto time = std::chrono::steady_clock::now() - start;
  if (time >= std::chrono::milliseconds(1) && !is_part_of_routed_call()) {
    const int saved_errno = errno;
    const double seconds =
        std::chrono::duration<double>(time).count() - (reported_seconds - reported_before);
    reported_seconds += seconds;
    // A whole number, since the program's locale may write a fraction with a comma.
    append_to_summary(std::string(R"({"unrouted":")") + watched.routine + R"(","seconds":)" +
                      std::to_string(static_cast<long>(1e6 * seconds)) + "e-6}\n");
    errno = saved_errno;
  }
}

[[gnu::destructor]] void note_libraries() {
  for (const std::string& file : loaded_files()) {
    const std::string name = file.substr(file.rfind('/') + 1);
    for (const char* mark : library_marks) {
      if (name.find(mark) != std::string::npos && !name.starts_with("libbreakeven")) {
        append_to_summary(std::string(R"({"loaded":")") + mark + "\"}\n");
      }
    }
  }
}

}  // namespace
}  // namespace breakeven::dropin

#define WATCH_SYMBOL(symbol, routine)                                                    \
  extern "C" BREAKEVEN_API void symbol(void* first, ...) {                               \
    static constinit thread_local breakeven::dropin::Watched watched{#symbol, #routine}; \
    std::va_list more;                                                                   \
    va_start(more, first);                                                               \
    breakeven::dropin::time_call(watched, __builtin_return_address(0), first, more);     \
    va_end(more);                                                                        \
  }

#define WATCH(name)              \
  WATCH_SYMBOL(name##_, name)    \
  WATCH_SYMBOL(name##_64_, name) \
  WATCH_SYMBOL(scipy_##name##_, name) WATCH_SYMBOL(scipy_##name##_64_, name)

#define WATCH_TYPES(real, complex) WATCH(s##real) WATCH(d##real) WATCH(c##complex) WATCH(z##complex)

WATCH_TYPES(gees, gees)
WATCH_TYPES(ggev, ggev)
WATCH_TYPES(gges, gges)
WATCH_TYPES(trsyl, trsyl)
WATCH_TYPES(pstrf, pstrf)
WATCH_TYPES(gelsy, gelsy)
WATCH_TYPES(gelss, gelss)

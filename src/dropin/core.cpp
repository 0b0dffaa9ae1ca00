#include "dropin/core.hpp"

#include "basics/variables.hpp"
#include "system/fork_fence.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace breakeven::dropin {
namespace {

constinit std::atomic<const Bridge*> loaded{nullptr};
constinit std::atomic<const Bridge*> sealed{nullptr};
constinit std::atomic<const std::string*> load_problem{nullptr};

/// The sealed core's handlers, if they took part in the beginning of this thread's fork.
constinit thread_local const Bridge* forking_core = nullptr;

[[gnu::constructor]] void guard_forks() {
  pthread_atfork(
      [] {
        system::ForkFence::before_fork();
        if (forking_core = sealed; forking_core != nullptr) {
          forking_core->fork_handlers().before();
        }
      },
      [] {
        if (forking_core != nullptr) {
          forking_core->fork_handlers().in_parent();
        }
        system::ForkFence::after_fork_in_parent();
      },
      [] {
        if (const Bridge* bridge = sealed) {
          bridge->fork_handlers().in_child();
        }
        system::ForkFence::after_fork_in_child();
      });
}

/// Where the drop-in's file is, behind any links, wherever the program has moved to since.
std::string own_folder() {
  Dl_info info{};
  void* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &info, &object, RTLD_DL_LINKMAP);
  std::array<char, PATH_MAX> buffer{};
  dlinfo(object, RTLD_DI_ORIGIN, buffer.data());
  const std::string_view name = info.dli_fname;
  std::string file =
      std::string(buffer.data()).append("/").append(name.substr(name.rfind('/') + 1));
  file = realpath(file.c_str(), buffer.data()) != nullptr ? buffer.data() : file;
  return file.substr(0, file.rfind('/'));
}

const Bridge* bridge_of(void* library) {
  void* entry = library == nullptr ? nullptr : dlsym(library, BREAKEVEN_BRIDGE_ENTRY_NAME);
  return entry == nullptr ? nullptr : reinterpret_cast<decltype(&BREAKEVEN_BRIDGE_ENTRY)>(entry)();
}

/// The command that started the program would otherwise conclude that it calls no BLAS.
void tell_command(const std::string& problem) {
  std::string line = load_failure_mark + problem;
  std::ranges::replace(line, '\n', ' ');
  line += '\n';
  for (const char* variable : {summary_variable, census_variable}) {
    const char* file = std::getenv(variable);
    if (const int out = file == nullptr ? -1 : open(file, O_WRONLY | O_APPEND | O_CLOEXEC);
        out >= 0) {
      [[maybe_unused]] const ssize_t written = write(out, line.data(), line.size());
      close(out);
    }
  }
}

const Bridge* open_core() {
  const system::ForkFence fence;
  if (const Bridge* programs = bridge_of(dlopen(BREAKEVEN_SONAME, RTLD_LAZY | RTLD_NOLOAD))) {
    return programs;
  }
  const std::string file = own_folder() + "/breakeven/sealed/" BREAKEVEN_SEALED_CORE;
  if (const Bridge* own = bridge_of(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL))) {
    return sealed = own;
  }
  const char* message = dlerror();
  load_problem = new std::string(message != nullptr ? message : "cannot open " + file);
  tell_command(*load_problem);
  return nullptr;
}

}  // namespace

const Bridge* core_for_now() {
  return loaded == nullptr && load_problem == nullptr ? open_core() : loaded.load();
}

const Bridge* core() {
  if (loaded == nullptr) {
    loaded = core_for_now();
  }
  return loaded;
}

const char* core_problem() { return load_problem.load()->c_str(); }

const Bridge* opened_core() { return loaded; }

}  // namespace breakeven::dropin

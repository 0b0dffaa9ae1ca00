#include "cli/launch.hpp"

#include "basics/variables.hpp"
#include "cli/witness.hpp"
#include "system/files.hpp"
#include "system/guards.hpp"
#include "system/module.hpp"

#include <breakeven/context.hpp>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace breakeven::cli {
namespace {

namespace fs = std::filesystem;

constexpr int not_executable = 126;
constexpr int not_found = 127;

using system::last_error;
using system::module_folder;

/// Adds to a list of paths: at the front, but behind a sanitizer's runtime, which must be first.
void add_to(const char* variable, const std::string& entry) {
  const char* value = std::getenv(variable);
  std::string list = value == nullptr ? "" : value;
  const std::string first = list.substr(0, list.find_first_of(": "));
  if (fs::path(first).filename().string().find("san.so") != std::string::npos) {
    list.insert(first.size(), ":" + entry);
  } else {
    list = list.empty() ? entry : entry + ":" + list;
  }
  setenv(variable, list.c_str(), 1);
}

void preload(const fs::path& library) {
  if (!fs::exists(library)) {
    throw Error("the drop-in is not installed: there is no " + library.string());
  }
  // LD_PRELOAD is split at spaces, but the library path is not.
  const bool has_space = library.string().find(' ') != std::string::npos;
  if (has_space) {
    add_to("LD_LIBRARY_PATH", library.parent_path());
  }
  add_to("LD_PRELOAD", has_space ? library.filename() : library);
}

void preload_dropin() { preload(module_folder().parent_path() / BREAKEVEN_DROPIN_SONAME); }

[[noreturn]] void exec(const Command& program) {
  std::vector<char*> words;
  for (const std::string& word : program) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  setenv(launch_variable, std::to_string(getpid()).c_str(), 1);
  execvp(words[0], words.data());
  const int code = errno == ENOENT ? not_found : not_executable;
  const std::string cause = last_error();
  std::cerr << "breakeven: cannot run " << program.front() << ": " << cause << '\n';
  _exit(code);
}

/// A signal that was sent to this process and then to its group may have come twice.
void drop_pending(int number) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  const timespec now{};
  sigtimedwait(&one, nullptr, &now);
}

}  // namespace

// If the modules are missing, the summary's own line about the core says so.
void preload_watch() {
  if (const fs::path watch = module_folder() / "watch.so"; fs::exists(watch)) {
    preload(watch);
  }
}

void preload_panel(int width) {
  setenv(panel_variable, std::to_string(width).c_str(), 1);
  preload(module_folder() / "panel.so");
}

void exec_with_dropin(const Command& program) {
  preload_dropin();
  exec(program);
}

int run_with_dropin(const Command& program) {
  preload_dropin();
  sigset_t relayed;
  sigemptyset(&relayed);
  for (const int number :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH}) {
    sigaddset(&relayed, number);
  }
  sigset_t original;
  sigprocmask(SIG_BLOCK, &relayed, &original);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);  // An ignored child cannot be waited for.
  const Witness witness;
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // SIGKILL cannot be relayed.
    static_cast<void>(std::signal(SIGCHLD, on_child));
    sigprocmask(SIG_SETMASK, &original, nullptr);
    exec(program);
  }
  if (child < 0) {
    throw Error("cannot start " + program.front() + ": " + last_error());
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int number = sigwaitinfo(&relayed, nullptr);
    if (number <= 0 || number == SIGCHLD) {
      continue;
    }
    // The child has what was sent to the whole group already, unless it has left that.
    if (!witness.has_had(number) || getpgid(child) != getpgrp()) {
      kill(child, number);
    } else {
      drop_pending(number);
    }
  }
  // Signals that came too late for the child are dropped, or they would end this process early.
  for (const timespec now{}; sigtimedwait(&relayed, nullptr, &now) > 0;) {
  }
  sigprocmask(SIG_SETMASK, &original, nullptr);
  return status;
}

bool could_not_run(int status) {
  return WIFEXITED(status) &&
         (WEXITSTATUS(status) == not_found || WEXITSTATUS(status) == not_executable);
}

int end_like(int status) {
  if (WIFEXITED(status)) {
    return WEXITSTATUS(status);
  }
  const rlimit no_core{0, 0};  // A core file of ours would replace the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::signal(WTERMSIG(status), SIG_DFL));
  static_cast<void>(std::raise(WTERMSIG(status)));
  return 128 + WTERMSIG(status);
}

TemporaryFile::TemporaryFile()
    : path_(fs::absolute(fs::temp_directory_path() / "breakeven-XXXXXX")) {
  const int descriptor = mkstemp(path_.data());
  if (descriptor < 0) {
    throw Error("cannot create " + path_ + ": " + last_error());
  }
  close(descriptor);
}

std::string TemporaryFile::why_full() const {
  constexpr std::size_t page_bytes = 4096;
  const system::QuietWrites quiet;
  std::ofstream file(path_, std::ios::app);
  file << std::string(page_bytes, '\n') << std::flush;
  return file ? "" : "cannot write " + path_ + ": " + last_error();
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

}  // namespace breakeven::cli

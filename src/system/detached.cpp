#include "system/detached.hpp"

#include "basics/formatted.hpp"
#include "system/descriptor.hpp"
#include "system/machine.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <memory>
#include <thread>

/// clone() itself, which ThreadSanitizer would take for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming,cert-*)
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

namespace breakeven::system {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// A child that starts the program and ends, so that the program is an orphan. It shares our
/// memory, and has no exit signal.
class GoBetween {
 public:
  GoBetween(const std::vector<std::string>& command, const std::vector<std::string>& environment,
            int inherited, bool stays)
      : command_(pointers_to(command)), environment_(pointers_to(environment)), stays_(stays) {
    posix_spawn_file_actions_init(&files_);
    posix_spawn_file_actions_adddup2(&files_, inherited, inherited_descriptor);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      posix_spawn_file_actions_addopen(&files_, stream, "/dev/null", O_RDWR, 0);
    }
    sigset_t signals;
    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setflags(&attributes_,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
  }
  GoBetween(const GoBetween&) = delete;
  GoBetween& operator=(const GoBetween&) = delete;

  ~GoBetween() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&files_);
  }

  pid_t run() {
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);  // The program's handlers must not run in it.
    const pid_t child =
        __clone(body, stack_.data() + stack_.size(), CLONE_VM | (stays_ ? 0 : CLONE_VFORK), this);
    const int failure = errno;
    // It uses this thread's own variables until it has a result.
    while (child > 0 && (!stays_ || error_ != 0) &&
           syscall(SYS_wait4, child, nullptr, __WCLONE | (stays_ ? WNOHANG : 0), nullptr) == 0) {
      sched_yield();
    }
    pthread_sigmask(SIG_SETMASK, &saved, nullptr);
    if (child < 0 || error_ != 0) {
      throw std::system_error(child < 0 ? failure : error_.load(), std::generic_category());
    }
    return started_;
  }

 private:
  [[gnu::no_sanitize("address", "thread")]] static int body(void* argument) {
    GoBetween& self = *static_cast<GoBetween*>(argument);
    const int error =
        posix_spawn(&self.started_, self.command_.front(), &self.files_, &self.attributes_,
                    self.command_.data(), self.environment_.data());
    const bool stays = self.stays_ && error == 0;
    const pid_t started = self.started_;
    if (stays) {
      close_from(0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);  // It would keep the program's memory.
    }
    self.error_ = error;
    if (stays) {
      syscall(SYS_wait4, started, nullptr, 0, nullptr);
    }
    return 0;
  }

  alignas(16) std::array<std::byte, 64 << 10> stack_{};
  std::vector<char*> command_;
  std::vector<char*> environment_;
  bool stays_;
  posix_spawn_file_actions_t files_{};
  posix_spawnattr_t attributes_{};
  pid_t started_ = 0;
  std::atomic<int> error_{ECHILD};
};

/// The first process of a container does, and so does a service manager.
bool adopts_orphans() {
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return getpid() == 1 || is_subreaper != 0;
}

}  // namespace

pid_t start_detached(const std::vector<std::string>& command,
                     const std::vector<std::string>& environment, const Descriptor& inherited) {
  // An orphan would come back to this process, so there the go-between stays its parent.
  const bool stays = adopts_orphans();
  auto go_between = std::make_unique<GoBetween>(command, environment, inherited.get(), stays);
  const pid_t started = go_between->run();
  if (stays) {
    [[maybe_unused]] const GoBetween* in_use = go_between.release();
  }
  return started;
}

char state_of(pid_t process) {
  // The line is "pid (name) state ...", and the name may hold anything.
  const std::string line = first_line(formatted("/proc/{}/stat", process));
  const std::size_t place = line.rfind(") ");
  return place == std::string::npos ? '\0' : line[place + 2];
}

bool is_stopped(pid_t process) {
  const char state = state_of(process);
  return state == 'T' || state == 't';
}

// Its first thread reads as a zombie while the others still hold its files.
bool await_end_of(pid_t process, Seconds limit) {
  const auto has_ended = [&] {
    std::error_code gone;
    const char state = state_of(process);
    return state == 0 || (state == 'Z' && std::filesystem::hard_link_count(
                                              formatted("/proc/{}/task", process), gone) <= 3);
  };
  for (const auto end = std::chrono::steady_clock::now() + limit; !has_ended();) {
    if (std::chrono::steady_clock::now() > end) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace breakeven::system

// neighbour SCENARIO: does what CUDA in its process would upset, around calls of the BLAS, and
// fails unless all goes as it would with no drop-in.
#include "checked_calls.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <iostream>
#include <map>

namespace {

void require(bool condition, const char* otherwise) {
  if (!condition) {
    throw std::runtime_error(otherwise);
  }
}

void multiply() { checked_call("dgemm", 50); }

template <class Function>
Function* driver_function(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  require(driver != nullptr, "there is no driver");
  return reinterpret_cast<Function*>(dlsym(driver, name));
}

int start_cuda() { return driver_function<int(unsigned)>("cuInit")(0); }

void start_cuda_in_a_worker() {
  multiply();
  if (fork() == 0) {
    _exit(start_cuda());
  }
  int status = -1;
  require(wait(&status) > 0 && status == 0, "the worker could not start CUDA");
}

void pick_a_card_late() {
  multiply();
  setenv("CUDA_VISIBLE_DEVICES", "3", 1);
  require(start_cuda() == 0 && driver_function<int()>("mock_first_card")() == 3,
          "the variable was ignored");
}

void load_cuda_between_calls() {
  multiply();
  require(start_cuda() == 0, "CUDA did not start");
  multiply();
}

void open_many_files() {
  const rlimit usual{1024, 1024};
  setrlimit(RLIMIT_NOFILE, &usual);
  multiply();
  int last = -1;
  for (int count = 0; count < 1000; ++count) {
    last = open("/dev/null", O_RDONLY);
    require(last >= 0, "there were too few descriptors");
  }
  require(last < 1010, "more than a handful were taken");
}

void look_for_children() {
  static volatile std::sig_atomic_t signals = 0;
  static_cast<void>(std::signal(SIGCHLD, [](int /*number*/) { signals = 1; }));
  multiply();
  require(waitpid(-1, nullptr, WNOHANG) < 0 && errno == ECHILD, "it has a child");
  require(signals == 0, "it was told of a child");
}

void adopt_orphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  look_for_children();
}

/// As a sandbox does that allows threads.
void forbid_processes() {
  constexpr auto refuse = [](unsigned error) {
    return sock_filter{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error};
  };
  std::array<sock_filter, 8> rules{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                    {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_clone3},
                                    refuse(ENOSYS),
                                    {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_clone},
                                    {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args)},
                                    {BPF_JMP | BPF_JSET | BPF_K, 1, 0, CLONE_THREAD},
                                    refuse(EPERM),
                                    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog program{rules.size(), rules.data()};
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0,
          "the filter was refused");
  multiply();
}

/// Its child lives until standard input ends.
void leave_a_child() {
  multiply();
  if (fork() == 0) {
    std::cin.get();
    _exit(0);
  }
}

/// Says when it has made a call, and makes another when it is told to.
void call_on_demand() {
  for (std::string line; multiply(),
                         std::cout << "called\n"
                                   << std::flush,
                         std::getline(std::cin, line);) {
  }
}

}  // namespace

// The program's own definition is the one that every library reaches.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] char* getenv(const char* name) noexcept {
  if (gettid() != getpid()) {
    std::cerr << "another thread read " << name << '\n';
  }
  const std::size_t length = std::strlen(name);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') {
      return *entry + length + 1;
    }
  }
  return nullptr;
}

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"fork", start_cuda_in_a_worker},  {"pick", pick_a_card_late},
      {"cuda", load_cuda_between_calls}, {"files", open_many_files},
      {"children", look_for_children},   {"reaper", adopt_orphans},
      {"sandbox", forbid_processes},     {"wait", call_on_demand},
      {"orphan", leave_a_child},         {"large", [] { checked_call("dgemm", 400); }}};
  scenarios.at(argv[1])();
}

// breakeven-server FOLDER NAME BACKEND DRIVER [RELEASE [LIBRARY ...] ...] drives the GPU for other
// processes. Its first client starts it, with their socket as its one descriptor. See
// remote/address.hpp.
#include "server/server.hpp"
#include "system/affinity.hpp"
#include "system/detached.hpp"
#include "system/module.hpp"

#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <numeric>

namespace breakeven::server {
namespace {

/// It serves other programs too, so it keeps nothing of the first one's state.
void shed_inheritance() {
  system::close_from(system::inherited_descriptor + 1);
  std::filesystem::current_path("/");
  umask(S_IRWXG | S_IRWXO);
  for (const auto resource : {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
  }
  system::Cpus all(static_cast<std::size_t>(sysconf(_SC_NPROCESSORS_CONF)));
  std::iota(all.begin(), all.end(), 0);
  system::bind_thread(all);
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

system::Descriptor signals_to_stop() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return system::Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

void serve(const std::vector<std::string>& words, system::Descriptor& first) {
  shed_inheritance();
  // Each of the usual eight hardware queues adds about 15 ms to the start, on an H200. With four,
  // an LU's streams hold each other up.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "6", 1);
  system::find_modules_in(std::filesystem::path(words[0]).parent_path());
  const system::Descriptor signals = signals_to_stop();
  Listener listener(words[1], words[2]);
  if (listener.is_listening()) {
    Server server(listener, words[3], device::nvidia_files_from(std::span(words).subspan(4)));
    server.run(std::move(first), signals);
  }
}

}  // namespace
}  // namespace breakeven::server

int main(int argc, char** argv) {
  using namespace breakeven;
  system::Descriptor first(system::inherited_descriptor);
  if (argc < 5 || !remote::own_peer(first)) {
    std::cerr << "This is started by the programs that use it. See `breakeven serve`.\n";
    return 2;
  }
  try {
    server::serve({argv, argv + argc}, first);
    return 0;
  } catch (const std::exception& error) {
    // A socket that is closed with a message unread would discard the answer.
    remote::Hello unread;
    remote::receive(first, unread);
    remote::send(first, remote::Welcome{.refusal = {error.what()}});
    return 1;
  }
}

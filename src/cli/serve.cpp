#include "basics/formatted.hpp"
#include "cli/commands.hpp"
#include "fleet/card_search.hpp"
#include "remote/client.hpp"
#include "system/detached.hpp"

#include <csignal>
#include <iostream>

namespace breakeven::cli {
namespace {

int show(const std::vector<remote::RunningServer>& servers) {
  const std::string own = remote::Address::of(Options::from_environment()).name;
  for (const remote::RunningServer& server : servers) {
    std::cout << formatted(
        "Process {}: {}{}\n", server.process, server.description,
        server.name == own ? "" : " (of another build, or for other cards or jobs)");
  }
  return 0;
}

int stop(const std::vector<remote::RunningServer>& servers) {
  constexpr Seconds patience{5};
  for (const remote::RunningServer& server : servers) {
    kill(server.process, SIGTERM);
    kill(server.process, SIGCONT);
    if (!system::await_end_of(server.process, patience)) {
      kill(server.process, SIGKILL);
    }
    std::cout << formatted("Process {} has been stopped.\n", server.process);
  }
  return 0;
}

/// It is a client like any other, so a server that fails is replaced as usual.
int keep_warm() try {
  Options options = Options::from_environment();
  options.idle_seconds = 0;
  const std::uint32_t card = fleet::likely_device(options, std::nullopt);
  for (remote::Client client(remote::Address::of(options), card, {});;) {
    const std::vector<std::string> names = client.device_names();
    if (client.last_loss().empty()) {
      remote::announce_launch(options);  // It loads the common kernels.
    }
    if (names.empty()) {
      throw DeviceError("the driver sees no device");
    }
    std::cout << formatted("Process {} serves {}. Press Ctrl-C to stop.\n", client.server(),
                           names[card % names.size()])
              << std::flush;
    const std::string loss = client.await_loss();
    if (loss == remote::stopped_farewell) {
      return 0;
    }
    std::cerr << "breakeven: " << loss << '\n';
  }
} catch (const DeviceError& error) {
  throw DeviceError(std::string("there is no GPU to serve: ") + error.what());
}

}  // namespace

int serve(const ServeArguments& arguments) {
  if (!arguments.status && !arguments.stop) {
    return keep_warm();
  }
  const std::vector<remote::RunningServer> servers = remote::running_servers();
  if (servers.empty()) {
    std::cout << "No server is running.\n";
    return arguments.status ? 1 : 0;
  }
  return arguments.status ? show(servers) : stop(servers);
}

}  // namespace breakeven::cli

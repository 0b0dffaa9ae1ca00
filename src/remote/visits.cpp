#include "remote/visits.hpp"

#include "basics/formatted.hpp"
#include "system/detached.hpp"
#include "system/files.hpp"
#include "system/fork_fence.hpp"
#include "system/machine.hpp"

#include <sys/socket.h>

namespace breakeven::remote {
namespace {

/// A server answers at once, whatever its cards are doing.
constexpr Seconds inquiry_patience{2};

constinit std::atomic<std::chrono::steady_clock::time_point> launch_time{};

std::optional<Visit> visit_at(const SocketFolder& folder, const std::string& name,
                              const Hello& hello) {
  system::Descriptor socket = folder.connect(name);
  if (!socket || !send(socket, hello)) {
    return std::nullopt;
  }
  const pid_t server = own_peer(socket).value_or(0);
  return Visit{std::move(socket), server};
}

std::optional<Welcome> answer_to(const Visit& visit) {
  Welcome welcome;
  return receive(visit.socket, welcome, inquiry_patience).kind == Received::Kind::message
             ? std::optional(welcome)
             : std::nullopt;
}

}  // namespace

std::optional<Visit> visit_running(const Address& address, const Hello& hello) {
  return visit_at(SocketFolder(address.folder, false), address.name, hello);
}

Visit visit(const Address& address, const Hello& hello) {
  if (!address.objection.empty()) {
    throw DeviceError(address.objection);
  }
  if (auto running = visit_at(SocketFolder(address.folder, true), address.name, hello)) {
    return std::move(*running);
  }
  // A child that inherited the server's end would keep its death from being seen.
  const system::ForkFence fence;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw DeviceError("the GPU server cannot be reached: " + system::last_error());
  }
  Visit first{system::Descriptor(ends[0]), 0, true};
  const system::Descriptor servers_end(ends[1]);
  send(first.socket, hello);
  try {
    first.server = system::start_detached(address.command, address.environment, servers_end);
  } catch (const std::system_error& error) {
    throw DeviceError(formatted("the GPU server {} cannot be started: {}", address.command.front(),
                                error.code().message()));
  }
  return first;
}

void announce_launch(const Options& options) try {
  if (options.mode != Mode::cpu && !(options.devices && options.devices->empty()) &&
      !system::is_short_of_addresses()) {
    const Address address = Address::of(options);
    static_cast<void>(
        visit(address, {.purpose = Purpose::launch, .idle_seconds = address.idle_seconds}));
    launch_time = std::chrono::steady_clock::now();
  }
} catch (const DeviceError&) {
  // The first call that wants a server meets the same trouble, and the report then names it.
}

void announce_first_call(const Address& address) try {
  constexpr Seconds patience{0.002};
  if (std::chrono::steady_clock::now() - launch_time.exchange({}) < std::chrono::seconds(1)) {
    if (Welcome answer;
        const auto news = visit_running(address, {.purpose = Purpose::begin_work})) {
      receive(news->socket, answer, patience);
    }
  }
} catch (const DeviceError&) {
  // As for the launch.
}

void claim_exclusive_cards() {
  const SocketFolder folder(runtime_folder(), false);
  const Hello hello{.purpose = Purpose::claim_card, .reach = Reach::of_this_process()};
  for (const std::string& name : folder.names()) {
    const auto claim = visit_at(folder, name, hello);
    // One that gives way never answers, and has let go of the card when its process has ended.
    if (Welcome answer;
        claim && !system::is_stopped(claim->server) &&
        receive(claim->socket, answer, inquiry_patience).kind == Received::Kind::end) {
      system::await_end_of(claim->server, inquiry_patience);
    }
  }
}

std::vector<RunningServer> running_servers() {
  const SocketFolder folder(runtime_folder(), false);
  std::vector<RunningServer> servers;
  for (const std::string& name : folder.names()) {
    if (const auto inquiry = visit_at(folder, name, {.purpose = Purpose::inquire});
        inquiry && inquiry->server > 0) {
      const std::optional<Welcome> answer = answer_to(*inquiry);
      servers.push_back(
          {inquiry->server, name,
           answer ? answer->refusal.str() + answer->description.str() : "it does not answer"});
    }
  }
  return servers;
}

std::string server_prospects(const Options& options) try {
  const Address address = Address::of(options);
  const Hello hello{.purpose = Purpose::inquire};
  std::optional<Visit> inquiry = visit_running(address, hello);
  const bool was_running = inquiry.has_value();
  const std::optional<Welcome> answer =
      answer_to(was_running ? *inquiry : inquiry.emplace(visit(address, hello)));
  if (!answer || !answer->refusal.str().empty()) {
    throw DeviceError(answer ? answer->refusal.str() : "the GPU server does not answer");
  }
  return was_running ? formatted("process {} is running", inquiry->server)
                     : "one starts when a program needs it";
} catch (const DeviceError& error) {
  return formatted("none can be used: {}", error.what());
}

}  // namespace breakeven::remote

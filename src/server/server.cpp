#include "server/server.hpp"

#include "basics/units.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace breakeven::server {

using remote::Purpose;
using remote::Received;

namespace {

/// It becomes readable when the process ends. Empty before Linux 5.3.
system::Descriptor process_behind(const system::Descriptor& socket) {
  constexpr long pidfd_open = 434;
  return system::Descriptor(
      static_cast<int>(syscall(pidfd_open, remote::own_peer(socket).value_or(0), 0)));
}

}  // namespace

Server::Server(Listener& listener, std::filesystem::path backend, device::NvidiaFiles files)
    : listener_(listener),
      cards_(
          std::move(backend), std::move(files), [this](const std::string& cause) { end(cause); },
          [this] { listener_.withdraw(); }) {}

// The driver frees everything, and sooner than we could.
void Server::end(const std::string& reason) {
  listener_.withdraw();
  // The main thread may be stuck behind one in the background. The clients then get no reason.
  std::unique_lock lock(mutex_, std::defer_lock);
  for (int tries = 0; tries < 500 && !lock.try_lock(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (lock) {
    for (const Visitor& visitor : visitors_) {
      if (visitor.session) {
        visitor.session->end(reason);
      }
    }
  }
  _exit(0);
}

void Server::admit(system::Descriptor socket) {
  constexpr Seconds longest_silence{10};
  if (remote::own_peer(socket)) {
    visitors_.push_back({std::move(socket), Clock::now() + longest_silence});
  }
}

int Server::count_clients() const {
  return static_cast<int>(std::ranges::count_if(
      visitors_, [](const Visitor& visitor) { return visitor.session != nullptr; }));
}

// It counts as a client for as long as its imports and its input may take.
void Server::prepare_for_launch(Visitor& visitor) {
  constexpr Seconds longest_lead{60};
  constexpr Seconds lead_if_unwatched{10};
  visitor.process = process_behind(visitor.socket);
  const bool has_ended = !visitor.process && errno == ESRCH;
  visitor.socket = {};
  visitor.deadline = Clock::now() + (visitor.process ? longest_lead
                                     : has_ended     ? Seconds()
                                                     : lead_if_unwatched);
  cards_.get_ready();
}

bool Server::greet(Visitor& visitor, const remote::Hello& hello) {
  remote::Welcome answer;
  try {
    if (hello.build.str() != BREAKEVEN_PROTOCOL_NAME) {
      throw DeviceError("the GPU server is of another build of breakeven");
    }
    if (hello.purpose == Purpose::use || hello.purpose == Purpose::begin_work) {
      cards_.background().give_way();
    }
    if (hello.purpose == Purpose::use) {
      cards_.background().set_clients(count_clients() + 1);
      visitor.session = std::make_unique<Session>(cards_, visitor.socket, hello);
      visitor.deadline = Time(Seconds(INFINITY));
      visitor.process = process_behind(visitor.socket);
    } else if (hello.purpose == Purpose::launch) {
      prepare_for_launch(visitor);
    } else if (hello.purpose == Purpose::claim_card && cards_.holds_exclusive_card() &&
               reach_.may_overlap(hello.reach)) {
      end("the GPU server gave way to a program that uses the card itself");
    } else {
      answer.description = {
          formatted("{}; {}", counted(count_clients(), "client"), cards_.description())};
      remote::send(visitor.socket, answer);
      return false;
    }
    visitor.hello = hello;
    return true;
  } catch (const std::exception& error) {
    answer.refusal = {error.what()};
    remote::send(visitor.socket, answer);
    return false;
  }
}

bool Server::hear(Visitor& visitor) {
  if (!visitor.hello) {
    // Another build's Hello may be of any size, and is answered too.
    remote::Hello hello{.build = {}};
    const Received::Kind kind = remote::receive(visitor.socket, hello).kind;
    hello.build = kind == Received::Kind::message ? hello.build : decltype(hello.build)();
    return kind == Received::Kind::nothing_yet || greet(visitor, hello);
  }
  std::uint32_t index = 0;
  if (remote::receive(visitor.socket, index).kind != Received::Kind::message) {
    return false;
  }
  const auto family = std::ranges::find(all_families(), std::size_t{index}, &Family::index);
  if (family != all_families().end()) {
    cards_.loader().request(*family);
  }
  return family != all_families().end();
}

void Server::see_off(Visitors::iterator visitor) {
  if (visitor->hello) {
    const bool stays = cards_.is_worth_keeping() && visitor->hello->idle_seconds > 0;
    idle_until_ = Clock::now() + Seconds(stays ? visitor->hello->idle_seconds : 0);
  }
  Visitors leaving;
  leaving.splice(leaving.end(), visitors_, visitor);
  cards_.background().set_clients(count_clients());
  if (leaving.front().session) {
    // Its last kernel may have minutes to run.
    std::thread([gone = std::move(leaving)]() mutable { gone.clear(); }).detach();
  }
}

void Server::run(system::Descriptor first, const system::Descriptor& signals) {
  std::unique_lock lock(mutex_);
  admit(std::move(first));
  for (;;) {
    std::vector<pollfd> watched{{signals.get(), POLLIN, 0}, {listener_.socket().get(), POLLIN, 0}};
    Time next = visitors_.empty() ? idle_until_ : Time(Seconds(INFINITY));
    for (const Visitor& visitor : visitors_) {
      watched.push_back({visitor.socket.get(), POLLIN, 0});
      watched.push_back({visitor.process.get(), POLLIN, 0});
      next = std::min(next, visitor.deadline);
    }
    const double wait = std::max(Seconds(next - Clock::now()).count(), 0.0);
    lock.unlock();
    const int ready = poll(watched.data(), watched.size(),
                           wait < 1e6 ? static_cast<int>(std::ceil(wait * 1e3)) : -1);
    lock.lock();
    if (watched[0].revents != 0) {
      end(std::string(remote::stopped_farewell));
    }
    if (ready == 0 && visitors_.empty()) {
      end("it was idle");
    }
    auto events = watched.begin() + 2;
    for (auto visitor = visitors_.begin(); visitor != visitors_.end(); events += 2) {
      const auto current = visitor++;
      const bool has_spoken = events[0].revents != 0;
      if (events[1].revents != 0 ||
          (has_spoken ? !hear(*current) : Clock::now() >= current->deadline)) {
        see_off(current);
      }
    }
    if (watched[1].revents != 0) {
      admit(listener_.accept());
    }
  }
}

}  // namespace breakeven::server

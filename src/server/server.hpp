#pragma once

#include "server/listener.hpp"
#include "server/session.hpp"

#include <list>

namespace breakeven::server {

/// Answers visitors, and ends the process once it is no longer needed. Its own thread never waits
/// for a card.
class Server {
 public:
  Server(Listener& listener, std::filesystem::path backend, device::NvidiaFiles files);

  /// `first` is the socket of whoever started it. `signals` becomes readable when it is told to
  /// stop.
  [[noreturn]] void run(system::Descriptor first, const system::Descriptor& signals);

 private:
  using Clock = std::chrono::steady_clock;
  using Time = std::chrono::time_point<Clock, Seconds>;

  struct Visitor {
    system::Descriptor socket;
    /// When it is taken to have left.
    Time deadline;
    /// Empty until it has said Hello.
    std::optional<remote::Hello> hello{};
    /// A child that it has forked may hold the socket open after it has ended.
    system::Descriptor process{};
    std::unique_ptr<Session> session{};
  };

  using Visitors = std::list<Visitor>;

  void admit(system::Descriptor socket);
  // These return whether the visitor stays.
  bool hear(Visitor& visitor);
  bool greet(Visitor& visitor, const remote::Hello& hello);
  void prepare_for_launch(Visitor& visitor);

  void see_off(Visitors::iterator visitor);
  [[nodiscard]] int count_clients() const;
  /// Any thread may call it.
  [[noreturn]] void end(const std::string& reason);

  Listener& listener_;
  const remote::Reach reach_ = remote::Reach::of_this_process();
  Cards cards_;
  /// Held while the list is changed, or read by another thread.
  std::recursive_mutex mutex_;
  Visitors visitors_;
  Time idle_until_{};
};

}  // namespace breakeven::server

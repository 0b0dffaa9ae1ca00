#pragma once

#include "remote/address.hpp"
#include "remote/messages.hpp"

// The ways to call on a server.
namespace breakeven::remote {

/// A socket on which Hello has been said.
struct Visit {
  system::Descriptor socket;
  /// 0 if it is in another container.
  pid_t server = 0;
  bool has_started_it = false;
};

/// Empty if none is running. Throws DeviceError if its folder is not to be trusted.
[[nodiscard]] std::optional<Visit> visit_running(const Address& address, const Hello& hello);

/// Starts a server if none is running, and does not wait for it. If another process wins the race
/// to do so, the socket is closed unanswered. Throws DeviceError with the cause.
[[nodiscard]] Visit visit(const Address& address, const Hello& hello);

/// For a program that is being launched: has a server get ready behind it, if one could help.
void announce_launch(const Options& options);

/// For its first call, of whatever size. It does nothing unless the launch was announced just now.
void announce_first_call(const Address& address);

/// For a program that is loading CUDA itself: returns once no server holds a card to itself. Throws
/// DeviceError.
void claim_exclusive_cards();

struct RunningServer {
  pid_t process = 0;
  std::string name;
  /// What it says of itself, or why it does not.
  std::string description;
};

/// All of this user's in this container, whatever their build and cards. Throws DeviceError.
[[nodiscard]] std::vector<RunningServer> running_servers();

/// Says in a sentence whether a program with these options would find a server, or could start one.
[[nodiscard]] std::string server_prospects(const Options& options);

}  // namespace breakeven::remote

#pragma once

#include "remote/reach.hpp"
#include "system/descriptor.hpp"

#include <optional>

// What crosses the server's socket, which keeps the bounds of messages. A visitor says Hello, and
// unless it has come for a launch is answered with a Welcome. A client's later messages are each
// the Family::index() of kernels to load, and the server's each carry a block of pinned memory.
namespace breakeven::remote {

enum class Purpose : std::uint8_t {
  /// The Welcome comes with a Board.
  use,
  /// The visitor's program is starting. The server gets ready, and waits for its first calls.
  launch,
  /// Its first call has come, so its BLAS may want every core from now on.
  begin_work,
  /// The Welcome describes the server, which loads nothing for this.
  inquire,
  /// The visitor is about to start CUDA itself. A server that holds a card to itself ends.
  claim_card,
};

struct Hello {
  /// First, and of this size, in every build.
  Text<64> build{BREAKEVEN_PROTOCOL_NAME};
  Purpose purpose = Purpose::use;
  /// Whether the visitor has loaded NVIDIA's driver for work of its own.
  std::uint8_t has_own_cuda = 0;
  /// The card that it will probably ask for, modulo their number.
  std::uint32_t card = 0;
  /// How long the server is to stay, if this is the last to leave.
  double idle_seconds = 0;
  /// For a claim.
  Reach reach{};
};

struct Welcome {
  /// Empty if the visitor is welcome.
  Text<1000> refusal{};
  Text<1000> description{};
};

/// Board::farewell of a server that has been told to stop.
inline constexpr std::string_view stopped_farewell = "the GPU server was told to stop";

/// What became of an attempt to receive.
struct Received {
  enum class Kind : std::uint8_t { nothing_yet, message, end };

  /// A message of another size than was expected counts as the end.
  Kind kind = Kind::nothing_yet;
  system::Descriptor attachment{};
};

/// Neither blocks nor raises a signal. False if the other end has gone, or reads nothing.
bool send_bytes(const system::Descriptor& socket, const void* data, std::size_t bytes,
                const system::Descriptor* attachment);

/// Waits for up to `limit`.
Received receive_bytes(const system::Descriptor& socket, void* data, std::size_t bytes,
                       Seconds limit);

template <class Message>
bool send(const system::Descriptor& socket, const Message& message,
          const system::Descriptor* attachment = nullptr) {
  return send_bytes(socket, &message, sizeof message, attachment);
}

template <class Message>
Received receive(const system::Descriptor& socket, Message& message, Seconds limit = {}) {
  return receive_bytes(socket, &message, sizeof message, limit);
}

/// The process at the other end; empty unless it is this user's.
[[nodiscard]] std::optional<pid_t> own_peer(const system::Descriptor& socket);

}  // namespace breakeven::remote

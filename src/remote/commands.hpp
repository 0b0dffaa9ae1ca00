#pragma once

#include "device/device.hpp"

#include <breakeven/options.hpp>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <variant>

// What a client asks of the device server. Most commands stand for the function of device.hpp that
// has their name. Every address is one in the server's process.
//
// A command that is Answered is waited for, and its failure is its own. The failure of any
// other sticks to its queue.
namespace breakeven::remote {

/// A command's place in its queue, counted from one. That of a Record stands for its event.
using Mark = std::uint64_t;

struct Answered {};

/// Gives the connection its card, and fills in Board::card.
struct OpenCard : Answered {
  Index index = 0;
  MemoryBudget budget{};
};

/// Pinned memory is answered with its descriptor too, on the socket.
struct Allocate : Answered {
  MemorySpace space = MemorySpace::device;
  std::size_t bytes = 0;
};

struct Release {
  std::byte* data = nullptr;
};

/// Asks what the device can do with a call, by each method. Only its shape counts.
struct Assess : Answered {
  Call call{};
};

enum class Direction : std::uint8_t { up, down, within };

struct CopyRuns {
  Direction direction = Direction::up;
  device::Copy copy{};
};

struct Zero {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

/// A timed one is kept until it is forgotten.
struct Record {
  bool is_timed = false;
};

struct Forget {
  Mark mark = 0;
};

struct Elapsed : Answered {
  Mark start = 0;
  Mark end = 0;
};

struct WaitFor {
  std::size_t queue = 0;
  Mark mark = 0;
};

struct SizeWorkspace : Answered {
  Call call{};
};

struct Launch {
  Call call{};
  device::Workspace workspace{};
};

struct CopyMatrix {
  ScalarType scalar = ScalarType::d;
  Index rows = 0;
  Index cols = 0;
  Storage from{};
  Storage to{};
  Transpose op = Transpose::none;
};

struct AddMirror {
  CopyMatrix square{};
  double weight = 0;
};

struct SwapRows {
  ScalarType scalar = ScalarType::d;
  Storage matrix{};
  Index cols = 0;
  Pivots pivots{};
  Index count = 0;
};

struct SurveyBlock {
  device::SurveyedBlock block{};
};

/// all_finite(), or else largest_magnitude().
struct Scan : Answered {
  bool asks_if_finite = false;
  ScalarType scalar = ScalarType::d;
  const std::byte* data = nullptr;
  Index count = 0;
};

using Command = std::variant<OpenCard, Allocate, Release, Assess, CopyRuns, Zero, Record, Forget,
                             Elapsed, WaitFor, SizeWorkspace, Launch, CopyMatrix, AddMirror,
                             SwapRows, SurveyBlock, Scan>;

/// A command as it crosses: its kind, a word for each field, and zeros.
using Words = std::array<std::uint64_t, 48>;

/// For a command that no client of ours would send. It ends that client's connection.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[nodiscard]] Words encode(Command command);

/// Throws Malformed unless each field has a value of its type, and no size is negative or so large
/// that arithmetic on it could overflow.
[[nodiscard]] Command decode(const Words& words);

[[nodiscard]] bool is_answered(const Command& command);

}  // namespace breakeven::remote

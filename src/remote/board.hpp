#pragma once

#include "policy/gauge.hpp"
#include "remote/bell.hpp"
#include "remote/commands.hpp"
#include "routines/family.hpp"

#include <string_view>

// The memory that one client shares with the server. The client may write anything there, so the
// server keeps its own copy of whatever it relies on.
namespace breakeven::remote {

/// A text in shared memory or in a message. One that is too long is cut.
template <std::size_t Size>
class Text {
 public:
  Text() = default;
  Text(std::string_view text) { text.copy(letters_.data(), Size); }

  [[nodiscard]] std::string str() const {
    return {letters_.begin(), std::find(letters_.begin(), letters_.end(), '\0')};
  }

 private:
  std::array<char, Size> letters_{};
};

/// An exception on its way to the client.
struct Failure {
  enum class Kind : std::uint8_t { none, device, out_of_memory };

  Kind kind = Kind::none;
  Text<1000> message{};

  [[nodiscard]] static Failure of(const std::exception& error) {
    const bool is_shortage = dynamic_cast<const OutOfMemory*>(&error) != nullptr ||
                             dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    return {is_shortage ? Kind::out_of_memory : Kind::device, {error.what()}};
  }

  /// Throws it, unless there is none.
  void check() const {
    if (kind == Kind::out_of_memory) {
      throw OutOfMemory(message.str());
    }
    if (kind != Kind::none) {
      throw DeviceError(message.str());
    }
  }
};

/// What Device's functions of these names say of a call.
struct Ability {
  bool offers = true;
  bool needs_trial = false;
  device::Fitness fitness = device::Fitness::whole;
};

/// By method, and last for Method::any.
using Abilities = std::array<Ability, method_count + 1>;

/// Each Answered command fills in one field, or the failure.
struct Answer {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  double number = 0;
  Abilities abilities{};
};

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t ring_length = 128;

/// The queue that has the commands of the device itself.
inline constexpr std::size_t device_queue = 0;

/// The commands of one stream.
struct Queue {
  /// The client's count. The command at a mark is in the ring at that mark, modulo its length.
  alignas(cache_line) std::atomic<Mark> posted{0};
  alignas(cache_line) std::atomic<Mark> executed{0};
  /// The last Record that the device has reached. None behind a failure ever counts.
  alignas(cache_line) std::atomic<Mark> reached{0};
  /// Set once `failure` is written, and the device has let go of the earlier commands' memory.
  std::atomic<std::uint32_t> has_failed{0};
  alignas(cache_line) Survey findings{};
  Answer answer{};
  Failure refusal{};  ///< In place of an answer.
  Failure failure{};
  alignas(cache_line) std::array<Words, ring_length> ring;
};

/// The two ways of a link, four lanes, a probe's, and some that events keep in use.
inline constexpr std::size_t most_queues = 16;
inline constexpr std::size_t most_cards = 64;

/// A device::Identity, its rates, and the routines that the card has kernels for.
struct CardFacts {
  Text<256> name{};
  Text<64> driver{};
  Text<64> pci_address{};
  Text<64> uuid{};
  std::size_t memory_bytes = 0;
  bool simulated = false;
  Gauge gauge{};
  std::array<bool, routine_count> has_kernel{};
};

struct Board {
  /// The client rings it for each command, and the server for each that it executes or reaches.
  alignas(cache_line) Bell commands{};
  alignas(cache_line) Bell progress{};
  /// Where each side's busy threads run, so that the other can keep out of their way; or negative.
  alignas(cache_line) std::atomic<int> clients_cpu{-1};
  std::array<std::atomic<int>, 2> servers_cpus{-1, -1};
  /// One more than the number of a queue that has failed.
  std::atomic<std::uint32_t> failed_queue{0};
  /// Set once `farewell` says why the server has ended the connection.
  std::atomic<std::uint32_t> has_ended{0};
  /// Counts the times that another client was refused the card's memory.
  std::atomic<std::uint32_t> shortages{0};
  /// Set once the card that the client will probably ask for has started or failed to, and the
  /// fields from `start_up_seconds` to `names` are written.
  std::atomic<std::uint32_t> is_prepared{0};
  /// When that start began, by the machine's monotonic clock.
  double start_time = 0;
  double start_up_seconds = 0;
  /// Of loading the back end, or of listing its devices.
  Failure failure{};
  std::size_t card_count = 0;
  std::array<Text<256>, most_cards> names;
  /// Whether each family's kernels are loaded on that card.
  std::array<std::atomic<std::uint8_t>, family_count> is_loaded;
  Text<1000> farewell{};
  CardFacts card{};
  std::array<Queue, most_queues> queues;
};

}  // namespace breakeven::remote

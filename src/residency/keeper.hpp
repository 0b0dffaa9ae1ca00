#pragma once

#include "policy/keeping.hpp"
#include "residency/residence.hpp"

#include <list>

namespace breakeven::residency {

/// The memory from an operand's first element to its last.
system::Span span_of(const Call& call, Slot slot);

/// Keeps copies of large operands on a device, for as long as the kernel proves, or the program
/// promises, that the originals are unchanged. Thread-safe.
///
/// A copy is of a range of addresses, so it serves any block, transpose or reshaping within that.
class Keeper {
  struct Entry;

 public:
  /// What the router knows that bears on one call.
  struct Terms {
    /// Without it, uses are only counted.
    bool may_keep = false;
    /// Whether to keep an operand from its second use, whatever that gains.
    bool is_forced = false;
    /// Whether to count the uses that seem to be of the same contents, for traces.
    bool counts_repeats = false;
    double upload_bytes_per_second = 1;
    double most_bytes = 0;
  };

  /// One large input of one call.
  struct Use {
    Slot slot;
    double bytes;
    std::shared_ptr<Entry> entry;
    /// What the call may use in place of the operand, if anything.
    std::shared_ptr<detail::Residence> copy{};
    /// How many calls in a row, this one included, seem to have read these contents. It goes by a
    /// sample, and is good only for estimates.
    Index repeats = 1;
    /// Why it is not being watched, if that has been tried.
    std::string refusal{};
  };

  /// A watch ends after `idle` without a use.
  explicit Keeper(Seconds idle) : idle_(idle) {}

  /// Finds the inputs of a valid call that may be kept, and makes those that are into residents.
  /// Throws std::bad_alloc.
  std::vector<Use> attach(Call& call, const Terms& terms);

  /// For a use with no copy, which would have saved this much.
  void pass_up(const Use& use, const Terms& terms, double gain_seconds);

  /// For a use with a copy, after the call. Unless the device `is_awaited`, a copy that has not
  /// been made by then is given up.
  void settle(const Use& use, const Terms& terms, bool ran_on_device, bool is_awaited);

  /// The program will not change or free this memory until it ends the promise. Promises nest.
  void promise(system::Span memory);

  /// False if there is no such promise.
  bool end_promise(system::Span memory);

 private:
  struct Entry {
    system::Span memory;
    Keeping policy{};
    Index uses = 0;
    std::uint64_t sample = 0;
    Index repeats = 0;
    std::string refusal{};

    // These are of the version that has begun, if one has.
    std::shared_ptr<system::Watch> watch{};
    bool is_promised = false;
    std::shared_ptr<detail::Residence> copy{};
    bool was_uploaded = false;

    [[nodiscard]] bool has_version() const { return watch || is_promised; }
  };

  std::shared_ptr<Entry> entry_for(system::Span memory, const Terms& terms);
  void begin_version(Entry& entry, const Terms& terms);
  static void end_version(Entry& entry, double upload_bytes_per_second);
  Use use_of(Slot slot, system::Span memory, const Terms& terms);

  Seconds idle_;
  std::mutex mutex_;
  /// The most recently used first.
  std::list<std::shared_ptr<Entry>> entries_;
  std::vector<system::Span> promises_;
};

}  // namespace breakeven::residency

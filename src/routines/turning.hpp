#pragma once

#include "routines/routines.hpp"

// An operand that is strided, or row-major or conjugated where its routine has no flag for that. It
// is packed into staging in the order that it is stored, and the device turns it. The host makes a
// plain copy.
namespace breakeven {

constexpr bool needs_turning(const Call& call, Slot slot) {
  return !call[slot].is_plain() && accesses(call)[slot].used();
}

constexpr bool needs_turning(const Call& call) {
  return std::ranges::any_of(matrices, [&](Slot slot) { return needs_turning(call, slot); });
}

/// The shape that an operand has in memory.
constexpr Access as_stored(Access access, const Storage& storage) {
  if (storage.turned) {
    std::swap(access.rows, access.cols);
    access.part = flipped(access.part);
  }
  return access;
}

/// The operation that gives an operand from what is stored, if that is turned.
constexpr Transpose turn_of(const Storage& storage) {
  return storage.conjugated ? Transpose::adjoint : Transpose::transpose;
}

/// Whether a solver turns an input itself, part by part, so that the rest can travel while it
/// factors.
constexpr bool is_turned_on_arrival(const Call& call, Slot slot) {
  const Access access = accesses(call)[slot];
  const Storage& given = call[slot];
  return pipeline_of(call) == Pipeline::solver && access.read && !access.written &&
         access.part == Part::full && given.turned && given.step == 1 && given.twin == nullptr;
}

/// Whether an operand gets a plain matrix of its own on the device, in a call that needs turning.
/// All outputs do, so that none reaches the caller before the others are safe.
constexpr bool is_held_on_device(const Call& call, Slot slot) {
  return (needs_turning(call, slot) && !is_turned_on_arrival(call, slot)) ||
         accesses(call)[slot].written;
}

/// Addresses that stand for those matrices until they have been allocated.
inline constinit std::array<std::byte, matrices.size()> future_twins{};

/// The call with those as twins. Of the host's memory only the diagonal may then be read, which
/// turning leaves in place, and `ld` is made to find.
inline Call with_plain_twins(const Call& call) {
  Call plain = call;
  for (const Slot slot : matrices) {
    if (const Storage& given = call[slot]; is_held_on_device(call, slot)) {
      plain[slot] = {.data = given.data,
                     .ld = given.ld + given.step - 1,
                     .twin = &future_twins.at(static_cast<std::size_t>(slot)),
                     .twin_ld = std::max<Index>(accesses(call)[slot].rows, 1)};
    }
  }
  return plain;
}

/// A solver that preserves a copies it in any case, and turns it as it does.
constexpr bool needs_host_copy(const Call& call, Slot slot) {
  return needs_turning(call, slot) &&
         !(slot == Slot::a && call.a.step == 1 && has(call, Trait::preserves_inputs));
}

constexpr bool needs_host_copies(const Call& call) {
  return std::ranges::any_of(matrices, [&](Slot slot) { return needs_host_copy(call, slot); });
}

/// Whether the host can make them for a device that has no room to turn the operands itself. It may
/// not have those that have twins.
constexpr bool can_copy_for_device(const Call& call) {
  return needs_host_copies(call) && std::ranges::none_of(matrices, [&](Slot slot) {
           return needs_host_copy(call, slot) && call[slot].twin != nullptr;
         });
}

/// What those copies move, in both directions.
constexpr double host_copy_bytes(const Call& call) {
  double elements = 0;
  for (const Slot slot : matrices) {
    if (needs_host_copy(call, slot)) {
      const Access access = accesses(call)[slot];
      elements += access.elements() * ((access.read ? 1 : 0) + (access.written ? 1 : 0));
    }
  }
  return elements * static_cast<double>(element_bytes(call.scalar));
}

/// The call as it would be with every operand plain, for asking about its sizes.
constexpr Call as_plain(const Call& call) {
  Call plain = call;
  for (const Slot slot : matrices) {
    if (needs_turning(call, slot)) {
      plain[slot] = {.ld = std::max<Index>(accesses(call)[slot].rows, 1)};
    }
  }
  return plain;
}

}  // namespace breakeven

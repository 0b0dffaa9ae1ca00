#pragma once

#include "routines/routines.hpp"

// Which operands may be kept on a device from one call to the next.
namespace breakeven {

/// The host reads a smaller matrix from its caches in about the time that any call on a device
/// takes.
inline constexpr double least_kept_bytes = 16 << 20;

constexpr bool is_large_input(const Access& access, ScalarType scalar) {
  return access.read && !access.written &&
         static_cast<double>(access.rows) * static_cast<double>(access.cols) *
                 static_cast<double>(element_bytes(scalar)) >=
             least_kept_bytes;
}

/// Factoring takes far longer than an upload, so only products and substitutions gain.
constexpr bool may_keep(const Call& call, Slot slot) {
  const RoutineSpec& routine = spec_of(call);
  const bool substitutes = routine.pipeline == Pipeline::solver && routine.has(Trait::solves) &&
                           !routine.has(Trait::factors);
  return (substitutes || (!routine.is_lapack() && routine.pipeline != Pipeline::batch)) &&
         is_large_input(accesses(call)[slot], call.scalar) && call[slot].step == 1 &&
         call[slot].residence == nullptr;
}

/// What a call counts as where small ones are bypassed: its flops, unless it reads so much memory
/// that it must be seen however few those are.
constexpr double screened_flops(double work, const Accesses& access, ScalarType scalar) {
  constexpr double large_flops = 1e12;
  const bool is_large = is_large_input(access.a, scalar) || is_large_input(access.b, scalar);
  return is_large ? std::max(work, large_flops) : work;
}

constexpr double screened_flops(const Call& call) {
  return screened_flops(flops(call), accesses(call), call.scalar);
}

}  // namespace breakeven

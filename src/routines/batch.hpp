#pragma once

#include "routines/routines.hpp"

// A batch's operand is a matrix with a column for each item, whose own columns follow each other
// without padding. So `ld` is the stride between items, and 0 if all share one input.
namespace breakeven {

constexpr bool is_batch(Routine routine) { return describe(routine).pipeline == Pipeline::batch; }

/// Some of a batch's items.
inline Call items_of(Call call, Range items) {
  for (const Slot slot : matrices) {
    call[slot] = call[slot].at(0, items.begin, call.scalar);
  }
  call.batch = items.size();
  return call;
}

/// One item, as a gemm or a solve_lu.
inline Call item_of(const Call& batch, Index item) {
  Call call = items_of(batch, {item, item + 1});
  call.routine = has(batch, Trait::solves_items) ? Routine::solve_lu : Routine::gemm;
  const Accesses access = accesses(call);
  for (const Slot slot : matrices) {
    call[slot].ld = std::max<Index>(access[slot].rows, 1);
  }
  return call;
}

/// On the device, the stride between a solve's matrices, which puts all their diagonals on one
/// line.
constexpr Index padded_square(Index n) { return n * (n + 1); }

}  // namespace breakeven

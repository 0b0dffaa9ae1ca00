#pragma once

#include "routines/item_findings.hpp"
#include "routines/routines.hpp"

// A batch's operand is a matrix with a column for each item, whose own columns follow each other
// without padding. So `ld` is the stride between items, and for a product 0 if all share one input.
//
// A batch of factorizations works on op(a), by `trans_a`, and that is what `triangle` refers to.
// `trans_b` says whether the items of both b and c are stored as their transposes.
namespace breakeven {

constexpr bool is_batch(Routine routine) { return describe(routine).pipeline == Pipeline::batch; }

/// What a batch does to each item. An inverse is a solve for the identity.
constexpr Routine item_routine(Routine batch) {
  switch (batch) {
    case Routine::gemm_batch:
      return Routine::gemm;
    case Routine::potrf_batch:
      return Routine::potrf;
    case Routine::syevd_batch:
      return Routine::syevd;
    default:
      return Routine::solve_lu;
  }
}

constexpr bool items_have(const Call& batch, Trait trait) {
  return describe(item_routine(batch.routine)).has(trait);
}

/// The columns of an item of c, in a batch of factorizations.
constexpr Index result_columns(const Call& batch) {
  return accesses(batch).c.rows / std::max<Index>(batch.n, 1);
}

/// Some of a batch's items.
inline Call items_of(Call call, Range items) {
  const Accesses access = accesses(call);
  for (const Slot slot : operands) {
    if (access[slot].used()) {
      call[slot] = call[slot].at(0, items.begin, access[slot].type_in(call.scalar));
    }
  }
  call.batch = items.size();
  return call;
}

/// One item, as a call of item_routine(). A factorization's result is still to go to c.
inline Call item_of(const Call& batch, Index item) {
  Call call = items_of(batch, {item, item + 1});
  call.routine = item_routine(batch.routine);
  if (!has(batch, Trait::factors_items)) {
    const Accesses access = accesses(call);
    for (const Slot slot : matrices) {
      call[slot].ld = std::max<Index>(access[slot].rows, 1);
    }
    return call;
  }
  call.k = result_columns(batch);
  call.trans_a = call.trans_b = Transpose::none;
  for (const Slot slot : matrices) {
    const Transpose op = slot == Slot::a ? batch.trans_a : batch.trans_b;
    call[slot].turned = op != Transpose::none;
    call[slot].conjugated = op == Transpose::adjoint;
    call[slot].ld = std::max<Index>(call[slot].turned && slot != Slot::a ? call.k : call.n, 1);
  }
  return call;
}

/// The first item of a batch that failed, and that item's own `info`.
struct FailedItem {
  Index item = 0;
  Index info = 0;

  /// Both as the batch's `info`, which is positive.
  [[nodiscard]] constexpr Index packed() const { return item * room + room / 2 + info; }
  static constexpr FailedItem unpack(Index info) { return {info / room, info % room - room / 2}; }

 private:
  static constexpr Index room = Index{1} << 26;
};

}  // namespace breakeven

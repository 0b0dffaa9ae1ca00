#include "dropin/decode.hpp"

#include "routines/overlap.hpp"
#include "routines/stages.hpp"

namespace breakeven::dropin {
namespace {

/// A row-major matrix is its own transpose in column-major order, so the equation is transposed.
void transpose_equation(Call& call) {
  call.triangle = flipped(call.triangle);
  switch (describe(call.routine).pipeline) {
    case Pipeline::product:
      std::swap(call.a, call.b);
      std::swap(call.trans_a, call.trans_b);
      std::swap(call.m, call.n);
      break;
    case Pipeline::rank_update:
      call.trans_a = call.trans_a == Transpose::none ? mirror(call.routine) : Transpose::none;
      call.alpha = call.routine == Routine::her2k ? std::conj(call.alpha) : call.alpha;
      break;
    default:
      call.from = flipped(call.from);
      std::swap(call.m, call.n);
  }
}

}  // namespace

bool normalize(Decoded& decoded) {
  Call& call = decoded.call;
  const Description& routine = describe(call.routine);
  for (Transpose* op : {&call.trans_a, &call.trans_b}) {
    *op = *op == Transpose::adjoint && !is_complex(call.scalar) ? Transpose::transpose : *op;
  }
  const bool takes_transpose = routine.pipeline != Pipeline::rank_update ||
                               call.trans_a == Transpose::none ||
                               call.trans_a == mirror(call.routine);
  if (!decoded.valid || !takes_transpose || std::min({call.m, call.n, call.k}) < 0 ||
      !has_valid_sizes(call) ||
      (call.routine == Routine::getri && decoded.work_size < std::max<Index>(call.n, 1))) {
    return false;
  }
  if (decoded.row_major) {
    transpose_equation(call);
  }
  const Accesses access = accesses(call);
  for (std::size_t i = 0; i < access.size(); ++i) {
    const Storage& storage = call.*operand_members[i];
    if (access[i].used() && (storage.ld < std::max<Index>(access[i].rows, 1) ||
                             (storage.data == nullptr && access[i].elements() > 0))) {
      return false;
    }
  }
  // BLAS forbids it, but some libraries get some such calls right, and programs rely on that.
  return !has_overlapping_output(call);
}

}  // namespace breakeven::dropin

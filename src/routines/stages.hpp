#pragma once

#include "routines/routines.hpp"

// The simpler calls that a solver is made of. Each keeps the operands and flags of the whole.
namespace breakeven {

/// The getrf or potrf in a call that factors.
constexpr Call factor_stage(Call call) {
  if (call.routine != Routine::getrf) {
    call.m = call.n;
  }
  call.routine = has(call, Trait::lu) ? Routine::getrf : Routine::potrf;
  return call;
}

/// The getrs, potrs or trsm in a call that solves.
constexpr Call solve_stage(Call call) {
  if (has(call, Trait::lu) || has(call, Trait::cholesky)) {
    call.routine = has(call, Trait::lu) ? Routine::getrs : Routine::potrs;
    return call;
  }
  call.routine = Routine::trsm;
  call.from = From::left;
  call.m = call.n;
  call.n = call.k;
  return call;
}

/// A level-2 call as the level-3 one with a single column. Any other is returned as it is.
constexpr Call as_level_3(Call call) {
  if (pipeline_of(call) != Pipeline::direct) {
    return call;
  }
  const Accesses access = accesses(call);
  call.routine = call.routine == Routine::gemv   ? Routine::gemm
                 : call.routine == Routine::symv ? Routine::symm
                 : call.routine == Routine::hemv ? Routine::hemm
                 : call.routine == Routine::trmv ? Routine::trmm
                                                 : Routine::trsm;
  call.m = std::max(access.c.rows, access.b.written ? access.b.rows : 0);
  call.n = 1;
  call.k = access.b.rows;
  call.b.ld = std::max<Index>(call.k, 1);
  call.c.ld = std::max<Index>(call.m, 1);
  return call;
}

/// A symm, hemm, trmm or trsm from the left, with one column, as the level-2 call if there is one.
constexpr Call as_level_2(Call call) {
  const bool is_in_place = accesses(call).b.written;
  if (call.n != 1 || call.from != From::left || (is_in_place && call.alpha != 1.0) ||
      (call.routine == Routine::symm && is_complex(call.scalar))) {
    return call;
  }
  call.routine = call.routine == Routine::symm   ? Routine::symv
                 : call.routine == Routine::hemm ? Routine::hemv
                 : call.routine == Routine::trmm ? Routine::trmv
                                                 : Routine::trsv;
  call.n = call.m;
  return call;
}

/// The order of a call's square matrix, or for getrf its number of pivots. Not for gemm.
constexpr Index square_order(const Call& call) {
  if (call.routine == Routine::getrf) {
    return pivot_count(call);
  }
  return has(call, Trait::sided) && call.from == From::left ? call.m : call.n;
}

/// herk, which for a real type is called syrk.
constexpr Routine hermitian_update(ScalarType scalar) {
  return is_complex(scalar) ? Routine::herk : Routine::syrk;
}

/// The operation that gives the mirror image of a routine's stored triangle.
constexpr Transpose mirror(Routine routine) {
  return describe(routine).has(Trait::hermitian) ? Transpose::adjoint : Transpose::transpose;
}

/// The adjoint, as the routines that refuse 'C' for a real type want it.
constexpr Transpose adjoint_for(ScalarType scalar) {
  return is_complex(scalar) ? Transpose::adjoint : Transpose::transpose;
}

}  // namespace breakeven

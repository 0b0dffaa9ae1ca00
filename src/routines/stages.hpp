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

#pragma once

#include "routines/call.hpp"

namespace breakeven::host {

/// Calls a Fortran BLAS or LAPACK `function` with the arguments that its spec lists, in
/// 64-bit integers if `wide`. Supplies work space and converts pivots. Returns `info`.
Index call_fortran(void* function, const Call& call, bool wide);

}  // namespace breakeven::host

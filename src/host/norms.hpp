#pragma once

#include "routines/call.hpp"

namespace breakeven::host {

/// Runs a call of Routine::norms.
void find_norms(const Call& call, int threads);

}  // namespace breakeven::host

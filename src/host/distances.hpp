#pragma once

#include "routines/call.hpp"

namespace breakeven::host {

/// Runs a call of Routine::distances.
void find_distances(const Call& call, int threads);

}  // namespace breakeven::host

#pragma once

#include "routines/call.hpp"

namespace breakeven::host {

/// Writes the eigenvectors that a real geev has left in c as complex columns. `to` may have any
/// layout.
void unpack_vectors(const Call& geev, Storage to, int threads);

}  // namespace breakeven::host

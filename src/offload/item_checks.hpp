#pragma once

#include "routines/batch.hpp"

#include <span>

namespace breakeven::offload {

/// Throws Unusual if any item of a batch of factorizations would have been the host's as a call of
/// its own.
void require_usual(const Call& batch, std::span<const ItemFindings> items);

}  // namespace breakeven::offload

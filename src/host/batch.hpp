#pragma once

#include "host/executor.hpp"

namespace breakeven::host {

/// Returns the item's `info`.
Index run_item(const Executor& executor, const Call& batch, Index index);

/// Runs a batch's items on `threads` threads, each with `executor`. Returns 0, or a packed
/// FailedItem.
Index run_batch(const Executor& executor, const Call& call, int threads);

}  // namespace breakeven::host

#pragma once

#include "host/executor.hpp"

namespace breakeven::host {

/// Runs a batch's items on `threads` threads, each with `executor`. The `info` of a solve is that
/// of its first singular item, plus n for each item before it.
Index run_batch(const Executor& executor, const Call& call, int threads);

}  // namespace breakeven::host

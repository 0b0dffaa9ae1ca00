#pragma once

#include "host/executor.hpp"

namespace breakeven::testing {

/// Runs a batch of factorizations as the device's interface has it, with its ItemFindings. It
/// reports `error` for each eigenproblem that does not fail.
void factor_items(const host::Executor& executor, const Call& batch, double error);

}  // namespace breakeven::testing

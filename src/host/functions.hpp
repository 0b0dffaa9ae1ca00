#pragma once

#include "host/executor.hpp"

namespace breakeven::host {

/// Runs a matrix function or equation whose call is_iterated(), by LAPACK's decompositions. Returns
/// their `info`, or one of schur.hpp's. It writes nothing unless that is 0.
Index evaluate(const Executor& executor, const Call& call);

}  // namespace breakeven::host

#pragma once

#include "host/executor.hpp"

namespace breakeven::host {

/// The sysv or hesv that serves a solve_symmetric or solve_hermitian, with no operands.
Call driver_of(const Call& call);

/// Runs that on copies, so a singular matrix leaves c alone.
Index solve_indefinite(const Executor& executor, const Call& call);

}  // namespace breakeven::host

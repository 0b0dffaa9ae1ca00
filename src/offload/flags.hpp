#pragma once

#include "host/executor.hpp"
#include "offload/attempt.hpp"
#include "offload/schedule.hpp"

// The floating-point flags of a product with Call::raises_flags. The device raises none. So the
// host computes whatever is not finite, which raises its own for an overflow or an invalid
// operation, and an underflow is told from the result.
namespace breakeven::offload {

/// Queues a look at a finished part of the call's result, if the caller gets its flags.
void survey(Attempt& attempt, const Call& call, const Output& output);

/// Throws Unusual if the parts that have been looked at so far hold a NaN or an infinity.
void require_finite_survey(const Attempt& attempt);

/// Raises the flag on this thread if the host's product would have underflowed. A subnormal result
/// says so. A zero may, so the host computes one such element again, unless an input is gone.
void raise_underflow(const Call& call, const Survey& found, const host::Executor& host);

}  // namespace breakeven::offload

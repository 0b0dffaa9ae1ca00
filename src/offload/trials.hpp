#pragma once

#include "routines/call.hpp"

#include <functional>

// A library that is newer than those we have tested may do a method differently.
namespace breakeven::offload {

/// Runs a call on the device by its method, and returns whether the device finished it.
using TryCall = std::function<bool(const Call&)>;

/// Whether the method is as accurate as it should be, on a few hard inputs of this type. It is
/// `emulated` or `bunch_kaufman_hermitian`, the two that have no check on each result.
bool passes_trial(Method method, ScalarType scalar, const TryCall& run);

}  // namespace breakeven::offload

#pragma once

#include "dispatch/fleet.hpp"
#include "policy/advice.hpp"

namespace breakeven::dispatch {

/// This process's, now. Only the links of devices that have started are read.
Circumstances circumstances_of(Fleet& fleet);

}  // namespace breakeven::dispatch

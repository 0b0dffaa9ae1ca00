#pragma once

#include "fleet/fleet.hpp"
#include "report/advice.hpp"

namespace breakeven::report {

/// This process's, now. Only the links of devices that have started are read.
Circumstances circumstances_of(fleet::Fleet& fleet);

}  // namespace breakeven::report

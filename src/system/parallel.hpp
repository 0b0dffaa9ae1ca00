#pragma once

#include <breakeven/view.hpp>

#include <functional>

namespace breakeven::system {

/// Runs `body(i)` for each i below `count`, on this thread and up to `team - 1` others, and
/// rethrows an exception of one of them. Number 0 runs on this thread. The others wait half a
/// millisecond for another loop, and then end. Callers at the same time get threads of their own.
void parallel_for(Index count, int team, const std::function<void(Index)>& body);

}  // namespace breakeven::system

#pragma once

#include <breakeven/view.hpp>

#include <functional>

namespace breakeven::system {

/// Runs `body(i)` for each i below `count`, on this thread and up to `team - 1` others, and
/// rethrows an exception of one of them. The others are kept for the next call, and stay awake for
/// a moment, so it suits a rapid series of short loops. Callers at the same time get threads of
/// their own.
void share_with_workers(Index count, int team, const std::function<void(Index)>& body);

}  // namespace breakeven::system

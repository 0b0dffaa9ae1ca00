#pragma once

#include "dropin/bridge.hpp"

#include <atomic>

// The drop-in's link to libbreakeven.
namespace breakeven::dropin {

/// What goes with each call to libbreakeven.
inline constinit std::atomic<Settings> current_settings{};

/// Opens libbreakeven on first use. Null if that fails, and dlerror() then says why.
const Bridge* core();

/// Null if it has not been opened.
const Bridge* opened_core();

}  // namespace breakeven::dropin

#pragma once

#include "dropin/bridge.hpp"

#include <atomic>

// The drop-in's link to the core: libbreakeven if the program has loaded that, or else the sealed
// core, which is the same code with a C++ runtime of its own inside.
namespace breakeven::dropin {

/// What goes with each call to the core.
inline constinit std::atomic<Settings> current_settings{};

/// Opens the core on first use. Null if that fails.
const Bridge* core();

/// The same, but the program may still load libbreakeven before its first call, and so share that.
const Bridge* core_for_now();

/// Why core() is null.
const char* core_problem();

/// Null if it has not been opened.
const Bridge* opened_core();

}  // namespace breakeven::dropin

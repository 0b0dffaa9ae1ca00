#pragma once

#include "dropin/bridge.hpp"

#include <atomic>

// How the Python package reaches the engine that the drop-in uses. As with the Bridge, no exception
// and no owner of memory crosses here.
namespace breakeven::dropin {

struct Library;

struct Takeover {
  /// The one that a loaded module gets `routine` from; null if there is none that is understood.
  Library* (*library_behind)(const char* module, const char* routine);

  /// The call must be valid. The original's own calls pass through while this runs it.
  Answer (*offer)(Library& library, const Offer& offer);

  /// Runs a function whose calls pass through.
  void (*unrouted)(OwnCall function);

  /// As the Bridge's.
  int (*threads)();

  std::atomic<Settings>* settings;
};

}  // namespace breakeven::dropin

/// The build names it for the layout of all that crosses here.
extern "C" BREAKEVEN_API const breakeven::dropin::Takeover* BREAKEVEN_TAKEOVER_ENTRY();

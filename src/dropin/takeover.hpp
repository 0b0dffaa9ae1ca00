#pragma once

#include "dropin/bridge.hpp"

#include <atomic>

// How the Python package and the summary's module reach the engine that the drop-in uses. As with
// the Bridge, no exception and no owner of memory crosses here.
namespace breakeven::dropin {

struct Library;

struct Takeover {
  /// For a drop-in that was opened with this handle: points the imports of the libraries that are
  /// loaded already at its symbols. Each keeps the function that it had for its CPU side.
  void (*rebind)(void* dropin);

  /// The one that a loaded module gets `routine` from; null if there is none that is understood.
  Library* (*library_behind)(const char* module, const char* routine);

  /// The call must be valid. The original's own calls pass through while this runs it.
  /// With `is_forced` the mode is `gpu`.
  Answer (*offer)(Library& library, const Offer& offer, bool is_forced);

  Forecast (*foresee)(Library& library, const Call& call);

  /// As breakeven_get_report(), for the HTML page.
  int (*page)(std::span<char> buffer);

  /// Runs a function whose calls pass through.
  void (*unrouted)(OwnCall function);

  /// Whether what this thread calls now is part of a call that has been routed.
  bool (*is_nested)();

  // As the Bridge's.
  void (*launch)();
  bool (*is_canonical)(const Call& call);
  void (*start_device)();
  int (*threads)();

  std::atomic<Settings>* settings;
};

}  // namespace breakeven::dropin

/// The build names it for the layout of all that crosses here.
extern "C" BREAKEVEN_API const breakeven::dropin::Takeover* BREAKEVEN_TAKEOVER_ENTRY();

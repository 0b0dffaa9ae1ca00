#pragma once

#include "dropin/settings.hpp"
#include "host/blas_naming.hpp"
#include "policy/copy_sharing.hpp"
#include "policy/family.hpp"

#include <breakeven/dropin.h>
#include <breakeven/context.hpp>

// The drop-in is a thin library of symbols. It opens libbreakeven at a program's first BLAS call,
// and reaches it through these functions. The two are always installed together.
namespace breakeven::dropin {

/// One BLAS or LAPACK in the process, under one way of naming its symbols.
struct LibraryId {
  void* handle = nullptr;
  std::size_t naming = 0;  ///< An index into host::namings.
};

/// Makes the caller's own call, with its own arguments, and returns its `info`.
struct Original {
  Index (*run)(const void* closure);
  const void* closure;

  /// `call` must outlive the result.
  template <class Function>
  static Original of(const Function& call) {
    return {
        [](const void* function) -> Index { return (*static_cast<const Function*>(function))(); },
        &call};
  }
};

struct Routed {
  /// Whether the original call was made. If not, `info` is still to be stored.
  bool ran_original = true;
  Index info = 0;
  /// Calls of this family with up to this many flops need not be shown to the router.
  double bypass_flops = -1;
};

using FindLibraries = std::vector<LibraryId> (*)();

struct Bridge {
  /// Runs a valid call on the faster side. Its own failures end in the original call.
  void (*route)(Settings settings, const LibraryId& library, const Call& call,
                const Original& original, Routed& routed);

  // These serve dropin.h, and may throw.
  Mode (*mode)(Settings settings);
  std::string (*report)(Settings settings, FindLibraries loaded, bool as_json);
  breakeven_statistics (*totals)(Settings settings);
  std::string (*statistics_json)(Settings settings);
  void (*reset_statistics)();

  /// Makes a copy, on several threads or by the original call.
  void (*copy)(Settings settings, const StridedCopy& copy, const Original& original);
};

}  // namespace breakeven::dropin

extern "C" {

/// The drop-in opens libbreakeven by a soname that holds the minor version. So a patch release must
/// keep the layout of all that crosses here.
BREAKEVEN_API const breakeven::dropin::Bridge* breakeven_bridge();

/// Calibrates a library for `breakeven calibrate -- PROGRAM`. Throws Error.
BREAKEVEN_API void breakeven_calibrate_library(const breakeven::dropin::LibraryId& library,
                                               const breakeven::CalibrationOptions& options,
                                               breakeven::Report& report);
}

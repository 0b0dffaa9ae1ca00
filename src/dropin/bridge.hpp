#pragma once

#include "basics/own_call.hpp"
#include "dropin/settings.hpp"
#include "entry_points.hpp"
#include "host/blas_naming.hpp"
#include "policy/copy_sharing.hpp"
#include "routines/family.hpp"
#include "system/forks.hpp"

#include <breakeven/dropin.h>
#include <breakeven/export.hpp>

#include <span>

// The drop-in is a thin library of symbols. At a program's first BLAS call it opens the core, and
// reaches it through these functions. The two may have different C++ runtimes, so no exception and
// no owner of memory crosses here.
namespace breakeven::dropin {

/// One BLAS or LAPACK in the process, under one way of naming its symbols.
struct LibraryId {
  void* handle = nullptr;
  std::size_t naming = 0;  ///< An index into host::namings.
};

struct Outcome {
  /// Whether the caller's own call was made. If not, `info` is still to be stored.
  bool ran_own_call = true;
  Index info = 0;
  /// Calls of this family with up to this many flops need not be shown to the router.
  double bypass_flops = -1;
};

/// A call that stands for a function above the BLAS, with no copies around it.
struct Offer {
  Call call;
  /// That function, which returns 0 unless it fails.
  OwnCall original;
  /// As engine::Request's.
  OwnCall prepare{};
  OwnCall finish{};
};

enum class Answer : std::uint8_t {
  declined,  ///< The function is still to be called, and its own calls will be routed.
  ran_original,
  done,
};

/// What would become of an Offer. The texts end in a zero.
struct Forecast {
  bool is_on_device = false;
  /// Negative if there is no prediction.
  double cpu_seconds = -1;
  double gpu_seconds = -1;
  std::array<char, 32> routine{};
  std::array<char, 32> reason{};
  std::array<char, 256> sentence{};
};

/// The page is of the first library alone.
enum class ReportFormat : std::uint8_t { text, json, page };

/// Lists the BLAS libraries that are loaded in `room`, and returns the part that it filled.
using FindLibraries = std::span<LibraryId> (*)(std::span<LibraryId> room);

/// Why a function failed.
using Problem = std::array<char, 400>;

struct Bridge {
  /// Has a server get ready for the program, once. Where the program drives the device itself, it
  /// starts that only if the options say so.
  void (*launch)();

  /// For a program that is loading CUDA itself: see remote::claim_exclusive_cards().
  void (*claim_cards)();

  /// Runs a valid call on the faster side. Its own failures end in the caller's own call.
  void (*route)(Settings settings, const LibraryId& library, const Call& call, OwnCall own_call,
                Outcome& outcome);

  /// `bypass_flops` is as Outcome's.
  Answer (*offer)(Settings settings, const LibraryId& library, const Offer& offer,
                  double& bypass_flops);

  /// Its routine is empty if the offer would be declined whatever its size.
  Forecast (*foresee)(Settings settings, const LibraryId& library, const Call& call);

  /// Whether an offer's results are to get canonical signs, which is left to whoever holds them.
  bool (*is_canonical)(Settings settings, const Call& call);

  /// Unless the mode is `cpu`. Reports then show the device as it is, or why it failed.
  void (*start_device)(Settings settings);

  /// How many the host's copies may use.
  int (*threads)();

  /// Makes a copy, on several threads or by the caller's own call.
  void (*copy)(Settings settings, const StridedCopy& copy, OwnCall own_call);

  // These serve dropin.h. Each returns what its function there does, or fills in `problem` and
  // returns a negative number.
  int (*mode)(Settings settings, Problem& problem);
  int (*report)(Settings settings, FindLibraries loaded, ReportFormat format,
                std::span<char> buffer, Problem& problem);
  int (*totals)(Settings settings, breakeven_statistics& totals, Problem& problem);
  int (*statistics_json)(Settings settings, std::span<char> buffer, Problem& problem);
  int (*reset_statistics)(Problem& problem);
  int (*begin_resident)(const void* data, std::size_t bytes, Problem& problem);
  int (*end_resident)(const void* data, std::size_t bytes, Problem& problem);

  /// Measures libraries for `breakeven calibrate -- PROGRAM`, and tells the command how each went.
  void (*calibrate)(std::span<const LibraryId> libraries);

  system::ForkHandlers (*fork_handlers)();
};

}  // namespace breakeven::dropin

/// The build names it for the layout of all that crosses here.
extern "C" BREAKEVEN_API const breakeven::dropin::Bridge* BREAKEVEN_BRIDGE_ENTRY();

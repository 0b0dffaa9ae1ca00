#pragma once

#include <array>

// How the `breakeven` command talks to the drop-in in the programs that it starts.
namespace breakeven {

/// The process that has a server started as it is launched. Its children join that one.
inline constexpr const char* launch_variable = "BREAKEVEN_INTERNAL_LAUNCH";

/// Names a file that gets a brief trace.
inline constexpr const char* summary_variable = "BREAKEVEN_INTERNAL_SUMMARY";

/// A line of it may give what the program waited for in place of a call, as `cost` and `seconds`.
inline constexpr const char* start_up_cost = "start_up";
inline constexpr const char* start_up_in_call_cost = "start_up_in_call";  ///< Within its `seconds`.
inline constexpr const char* calibration_cost = "calibration";

/// Or an `unrouted` routine and its `seconds`. Or, as `loaded`, one of these parts of a library's
/// name. Or a `remark` of the Python package's, to be printed. Or what a process has to say of the
/// `server`.
inline constexpr std::array library_marks{"libjulia", "libR.so", "libmkl", "blas", "blis"};

inline constexpr const char* server_not_needed = "not used, since no call has needed the GPU";

/// Names a file, and has each process measure the BLAS libraries that it has loaded as it exits.
/// The file gets a JSON line for each: its `library`, its `report` and any `problem`.
inline constexpr const char* census_variable = "BREAKEVEN_INTERNAL_CENSUS";

/// Set if those measurements are to be thorough.
inline constexpr const char* thorough_variable = "BREAKEVEN_INTERNAL_THOROUGH";

/// The width that `breakeven run --panel` gives ScaLAPACK's panels.
inline constexpr const char* panel_variable = "BREAKEVEN_INTERNAL_PANEL";

/// Names a file that gets a line for each device that is retired, so that a test suite can fail.
inline constexpr const char* retirements_variable = "BREAKEVEN_INTERNAL_RETIREMENTS";

/// Begins a line in a summary or a census that says why the core could not be loaded.
inline constexpr char load_failure_mark = '!';

}  // namespace breakeven

#include "basics/formatted.hpp"
#include "basics/variables.hpp"
#include "calibration/timing.hpp"
#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "cli/profile_choice.hpp"
#include "cli/summary.hpp"

#include <charconv>
#include <fstream>
#include <iostream>

namespace breakeven::cli {
namespace {

int panel_width(const std::string& text) {
  // PBLAS doubles it, and rounds it up to whole blocks, in 32 bits.
  constexpr int widest = 1 << 20;
  int width = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, width).ptr != end || width < 1 || width > widest) {
    throw InvalidArgument(
        formatted("--panel must be a whole number from 1 to {}, not '{}'", widest, text));
  }
  return width;
}

}  // namespace

int run(const RunArguments& arguments) {
  if (arguments.program.empty()) {
    throw InvalidArgument("run needs a program: breakeven run -- PROGRAM [ARGUMENT ...]");
  }
  if (arguments.start) {
    Options().set("BREAKEVEN_START", *arguments.start);  // The drop-in would only warn.
    setenv("BREAKEVEN_START", arguments.start->c_str(), 1);
  }
  if (arguments.panel) {
    preload_panel(panel_width(*arguments.panel));
  }
  if (!arguments.summary && arguments.profile.empty()) {
    exec_with_dropin(arguments.program);
  }
  // Read first, so that a bad profile does not waste the run.
  std::optional<Report> elsewhere;
  if (!arguments.profile.empty()) {
    elsewhere = Report::of(load_named_profile(arguments.profile));
    if (!elsewhere->device) {
      throw InvalidArgument(arguments.profile + " has no working GPU to estimate for: " +
                            elsewhere->unused.front().reason);
    }
  }
  int status = 0;
  {
    const TemporaryFile calls;
    setenv(summary_variable, calls.path().c_str(), 1);
    preload_watch();
    const calibration::Stopwatch clock;
    status = run_with_dropin(arguments.program);
    const double wall_seconds = clock.seconds();
    std::ifstream lines(calls.path());
    if (!could_not_run(status) || lines.peek() != std::ifstream::traits_type::eof()) {
      print_summary(std::cerr, lines, elsewhere, wall_seconds, calls.why_full());
    }
  }
  return end_like(status);
}

}  // namespace breakeven::cli

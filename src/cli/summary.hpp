#pragma once

#include <breakeven/report.hpp>

#include <iosfwd>
#include <optional>

namespace breakeven::cli {

/// Adds up a trace by routine. The time saved is the predicted CPU time of the calls that used the
/// GPU, less their measured time; or with `elsewhere`, the difference between that machine's sides.
void print_summary(std::ostream& out, std::istream& trace, const std::optional<Report>& elsewhere,
                   double wall_seconds, const std::string& why_incomplete);

}  // namespace breakeven::cli

#pragma once

#include "cli/page/markup.hpp"
#include "cli/profile_choice.hpp"

#include <breakeven/report.hpp>

// The parts of `breakeven report --html`.
namespace breakeven::cli {

Markup rates_section(const Report& report);
Markup link_section(const Report& report);
Markup sides_section(const Report& report);

/// Reads the traces, for `use` too, and throws Error if one cannot be read.
Markup time_section(const std::vector<std::string>& trace_files, BlasUse& use);

/// The whole page. `time` is the result of time_section(), or empty.
std::string page_of(const Report& report, const Markup& time);

}  // namespace breakeven::cli

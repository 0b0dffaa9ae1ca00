#pragma once

#include "report/page/markup.hpp"

#include <breakeven/report.hpp>

// The parts of `breakeven report --html`.
namespace breakeven::report {

Markup rates_section(const Report& report);
Markup link_section(const Report& report);
Markup sides_section(const Report& report);

/// The whole page. `time` is a section on where a program's time went, or empty.
std::string page_of(const Report& report, const Markup& time);

}  // namespace breakeven::report

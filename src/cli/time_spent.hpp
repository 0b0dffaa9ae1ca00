#pragma once

#include "cli/profile_choice.hpp"
#include "report/page/markup.hpp"

namespace breakeven::cli {

using report::Markup;

/// The page's section on where a traced program's time went. Reads the traces, for `use` too, and
/// throws Error if one cannot be read.
Markup time_section(const std::vector<std::string>& trace_files, BlasUse& use);

}  // namespace breakeven::cli

#pragma once

#include <fmt/core.h>

#include <string>

namespace breakeven {

std::string formatted_list(fmt::string_view layout, fmt::format_args values);

/// fmt::format, with its code in one file. We use fmt's header-only form, so that no program gets a
/// libfmt from us, and that takes seconds to compile wherever it is called directly.
template <class... Values>
std::string formatted(fmt::format_string<Values...> layout, Values&&... values) {
  return formatted_list(layout, fmt::make_format_args(values...));
}

}  // namespace breakeven

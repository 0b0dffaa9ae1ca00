#pragma once

#include <string_view>

namespace breakeven {

/// Whether Options::set() knows this variable.
[[nodiscard]] bool is_option(std::string_view variable);

}  // namespace breakeven

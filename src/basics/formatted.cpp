#include "basics/formatted.hpp"

namespace breakeven {

std::string formatted_list(fmt::string_view layout, fmt::format_args values) {
  return fmt::vformat(layout, values);
}

}  // namespace breakeven

#pragma once

#include "system/mappings.hpp"

namespace breakeven::system {

/// Why hardware might write to ordinary memory without the page tables showing it, or nothing if it
/// cannot. Only a pin that exists already matters, since making one counts as a write.
std::string why_pages_may_be_pinned(const std::vector<Mapping>& mappings);

}  // namespace breakeven::system

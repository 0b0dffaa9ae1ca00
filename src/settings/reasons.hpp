#pragma once

#include <breakeven/decision.hpp>

#include <cstddef>

namespace breakeven {

inline constexpr std::size_t reason_count = static_cast<std::size_t>(Reason::estimated) + 1;

}  // namespace breakeven

// A module that `breakeven run --panel` preloads. No other run has this name.
#include "basics/variables.hpp"

#include <breakeven/export.hpp>

#include <cstdint>
#include <cstdlib>

/// Replaces PBLAS's own, whose answer is the inner dimension of its local products. The result
/// suits a library of either integer width.
extern "C" BREAKEVEN_API std::int64_t pilaenv_(const void* /*context*/, const char* /*type*/) {
  constexpr std::int64_t pblas_own = 32;
  const char* text = std::getenv(breakeven::panel_variable);
  const std::int64_t width = text == nullptr ? 0 : std::strtoll(text, nullptr, 10);
  return width > 0 ? width : pblas_own;
}

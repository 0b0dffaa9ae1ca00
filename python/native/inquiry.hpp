#pragma once

#include "dropin/bridge.hpp"

#include <optional>

namespace breakeven::python {

/// While a thread has one, its gates and products compute nothing, and note what they would do.
struct Inquiry {
  /// Empty if the call would not be offered.
  std::optional<dropin::Forecast> forecast;
};

inline constinit thread_local Inquiry* inquiry = nullptr;

}  // namespace breakeven::python

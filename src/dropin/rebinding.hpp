#pragma once

#include <string>

// A drop-in that is opened late stands in front of libraries whose imports are bound already.
namespace breakeven::dropin {

/// As Takeover's `rebind`.
void rebind_loaded_libraries(void* dropin);

/// What the library with this path had `name` bound to until then; null if it was not rebound.
void* binding_before(const std::string& path, const char* name);

}  // namespace breakeven::dropin

#pragma once

#include "dropin/takeover.hpp"

// The package's link to the drop-in, which is opened on first need.
namespace breakeven::python {

/// Its dlopen() handle. With `shared`, libraries that load later find its symbols before their own
/// BLAS's. Throws std::runtime_error.
void* open_dropin(bool shared = false);

/// Throws std::runtime_error.
const dropin::Takeover& takeover();

}  // namespace breakeven::python

#pragma once

#include <nanobind/nanobind.h>

namespace breakeven::python {

/// Puts loops of ours in NumPy's `matmul`, which is the only way to reach `@`. They offer products
/// to the engine with their own strides, and a stack of them as one call. Does nothing the second
/// time.
void take_over_matmul(nanobind::handle matmul, void* library);

}  // namespace breakeven::python

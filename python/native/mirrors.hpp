#pragma once

#include "python/native/arrays.hpp"

// Passes over a square matrix and its transpose, or if `conjugated` its adjoint.
namespace breakeven::python {

bool equals_mirror(const Input& array, bool conjugated);

/// Returns the largest change, as a share of the largest element.
double average_with_mirror(const Output& array, bool conjugated);

}  // namespace breakeven::python

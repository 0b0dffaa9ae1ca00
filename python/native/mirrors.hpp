#pragma once

#include "python/native/arrays.hpp"

#include <optional>

// Passes over a square matrix and its transpose, or if `conjugated` its adjoint.
namespace breakeven::python {

/// A bound on its 1-norm, as norms() gives, if it equals its mirror. Otherwise it stops early.
std::optional<double> norm_if_mirrored(const Input& array, bool conjugated);

/// Returns the largest change, as a share of the largest element.
double average_with_mirror(const Output& array, bool conjugated);

}  // namespace breakeven::python

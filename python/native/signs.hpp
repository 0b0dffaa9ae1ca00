#pragma once

#include "python/native/arrays.hpp"

#include <optional>

// The functions of host/signs.hpp for NumPy's arrays, of any strides. Vectors are columns.
namespace breakeven::python {

using Outputs = nanobind::ndarray<nanobind::device::cpu>;

/// Of a matrix or a stack of three dimensions, and of its partners if it has any.
void settle_signs(const Outputs& leading, const std::optional<Outputs>& following);

/// `values` are complex. `has_pairs` says that the matrix was real.
void settle_spectrum(const Outputs& values, const std::optional<Outputs>& vectors, bool has_pairs);

}  // namespace breakeven::python

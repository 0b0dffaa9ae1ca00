#pragma once

#include "python/native/strides.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <utility>

// NumPy's arrays as the engine's matrices, and the passes over them that NumPy makes on one thread.
// All that take one throw std::invalid_argument unless is_matrix() holds for it.
namespace breakeven::python {

using Input = nanobind::ndarray<nanobind::ro, nanobind::ndim<2>, nanobind::device::cpu>;
using Output = nanobind::ndarray<nanobind::ndim<2>, nanobind::device::cpu>;

/// Whether its type is one of the four, and its strides are within the engine's reach.
bool is_matrix(const Input& array);

ScalarType scalar_of(nanobind::dlpack::dtype type);
ScalarType scalar_of(const Input& array);
Storage storage_of(const Input& array);

/// They must have one shape and type.
void copy(const Input& from, const Output& to, Part part);

/// To the other precision, or from real to complex. They must have one shape and memory order.
void convert(const Input& from, const Output& to);

/// A real geev's eigenvectors, and the column of its eigenvalues' imaginary parts, to complex
/// vectors.
void unpack_vectors(const Input& packed, const Input& imaginary, const Output& to);

/// It must have no step.
void clear(const Output& array);

/// The largest sums of magnitudes over a column and over a row, where a complex number's is that of
/// both its parts. Infinite if an element is not finite.
std::pair<double, double> norms(const Input& array);

/// The sum of both for each matrix of a stack, of any strides.
void item_norms(
    const nanobind::ndarray<nanobind::ro, nanobind::ndim<3>, nanobind::device::cpu>& stack,
    const nanobind::ndarray<double, nanobind::ndim<1>, nanobind::c_contig>& norms);

}  // namespace breakeven::python

#pragma once

#include "routines/call.hpp"

// Eigenvectors and singular vectors are fixed only up to a sign or a phase, which each library
// chooses in its own way. These give every side's the same one.
namespace breakeven::host {

/// Vectors of one length: the columns or the rows of a matrix. The steps count elements.
struct VectorList {
  void* data = nullptr;
  Index count = 0;
  Index length = 0;
  Index vector_step = 1;
  Index element_step = 1;
};

/// Turns each of `leading` so that its first element of nearly the largest magnitude is real and
/// positive. The vector of the same number in `following` is turned the opposite way, which keeps
/// their product. Any that has no such partner is treated as a leading one.
void make_signs_canonical(const VectorList& leading, const VectorList& following, ScalarType scalar,
                          int threads);

/// The same for the results of an eigensolver or an SVD that has succeeded, where Vᴴ leads.
void make_signs_canonical(const Call& call, int threads);

}  // namespace breakeven::host

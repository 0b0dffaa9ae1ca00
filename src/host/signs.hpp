#pragma once

#include "routines/call.hpp"

// Eigenvectors and singular vectors are fixed only up to a sign or a phase, and a general matrix's
// eigenvalues have no order. Each library chooses those in its own way. These functions give every
// side's results the same ones, and change no bit of a result that they have settled before.
namespace breakeven::host {

/// Vectors of one length: the columns or the rows of a matrix, or of each item of a batch. The
/// steps count elements.
struct VectorList {
  void* data = nullptr;
  Index count = 0;
  Index length = 0;
  Index vector_step = 1;
  Index element_step = 1;
  Index items = 1;
  Index item_step = 0;
};

/// Turns each of `leading` so that its first element of nearly the largest magnitude is real and
/// positive. The vector of the same number in `following` is turned the opposite way, which keeps
/// their product. Any that has no such partner is treated as a leading one.
void make_signs_canonical(const VectorList& leading, const VectorList& following, ScalarType scalar,
                          int threads);

/// The results of an eigensolver for a general matrix.
struct GeneralSpectrum {
  /// Of the vectors. If it is real, a conjugate pair's two vectors hold its parts, as in LAPACK.
  ScalarType scalar = ScalarType::d;
  /// Whether the matrix is real, so that conjugate pairs stay together.
  bool has_pairs = false;
  /// The real parts of the values and their imaginary parts, as vectors of one real element.
  std::array<VectorList, 2> parts{};
  /// Left and right. Either may be empty.
  std::array<VectorList, 2> vectors{};
};

/// Sorts the values by falling magnitude, with their vectors, and makes the largest element of each
/// vector real and positive.
void make_canonical(const GeneralSpectrum& spectrum, int threads);

/// Whichever of those suits the results of a call that has succeeded. In an SVD, Vᴴ leads.
void make_canonical(const Call& call, int threads);

}  // namespace breakeven::host

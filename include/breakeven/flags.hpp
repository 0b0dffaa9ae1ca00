#pragma once

// Each enumerator's value is the letter that BLAS and LAPACK use for it.
namespace breakeven {

/// Which triangle of a square matrix is read or written. The other is never touched.
enum class Triangle : char { lower = 'L', upper = 'U' };

/// Whether the square matrix `a` multiplies from the left or from the right.
enum class From : char { left = 'L', right = 'R' };

/// Whether a triangular matrix has the diagonal that is stored, or ones.
enum class Diagonal : char { stored = 'N', unit = 'U' };

/// Whether a matrix is used as it is, transposed, or transposed and conjugated.
enum class Transpose : char { none = 'N', transpose = 'T', adjoint = 'C' };

}  // namespace breakeven

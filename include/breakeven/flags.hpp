#pragma once

// Where BLAS and LAPACK have a letter for an enumerator, that is its value.
namespace breakeven {

/// Which triangle of a square matrix is read or written. The other is never touched.
enum class Triangle : char { lower = 'L', upper = 'U' };

/// Whether the square matrix `a` multiplies from the left or from the right.
enum class From : char { left = 'L', right = 'R' };

/// Whether a triangular matrix has the diagonal that is stored, or ones.
enum class Diagonal : char { stored = 'N', unit = 'U' };

/// Whether a matrix is used as it is, transposed, or transposed and conjugated.
enum class Transpose : char { none = 'N', transpose = 'T', adjoint = 'C' };

/// How the distance between two points u and v is measured.
enum class Metric : unsigned char {
  euclidean,          ///< The length of u - v.
  squared_euclidean,  ///< Its square.
  city_block,         ///< The sum of the magnitudes in u - v.
  cosine,             ///< One less the cosine of the angle between u and v.
  correlation,        ///< The same, after each point's mean is subtracted from its coordinates.
};

}  // namespace breakeven

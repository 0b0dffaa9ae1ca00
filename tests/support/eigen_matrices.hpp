#pragma once

#include "tests/support/test_matrix.hpp"

#include <breakeven/eigen.hpp>

// Eigen's own products and solvers are slow to compile, so the references are the naive ones.
namespace breakeven::testing {

template <class Expression>
Dense dense(const Expression& e) {
  const auto& values = e.eval();  // A product has no single elements.
  return Dense::generate(e.rows(), e.cols(), [&](Index i, Index j) { return values.coeff(i, j); });
}

template <class Matrix>
Matrix matrix_of(const Dense& values) {
  Matrix matrix;
  matrix.resize(values.rows(), values.cols());
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {
      matrix(i, j) = narrow<typename Matrix::Scalar>(values(i, j));
    }
  }
  return matrix;
}

template <class Matrix>
Matrix random(Index rows, Index cols, std::uint64_t seed) {
  return matrix_of<Matrix>(random_matrix<typename Matrix::Scalar>(rows, cols, seed));
}

template <class Expression>
::testing::AssertionResult equals(const Expression& actual, const Dense& expected) {
  return is_close<double>(dense(actual), expected, 100 * (1 + norm(expected)));
}

}  // namespace breakeven::testing

#include "tests/support/contexts.hpp"
#include "tests/support/eigen_matrices.hpp"

namespace breakeven::testing {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

TEST(MixedOperands, AResidentStandsForAnyEigenOperand) {
  Context& ctx = tiny_context();
  const auto a = matrix_of<MatrixXd>(positive_definite_matrix<double>(9, 1));
  const auto x = random<VectorXd>(9, 1, 2);
  const auto held = Resident<double>::copy_of(view(a));
  const Dense product = dense(a) * dense(x);
  Resident<double> y(9, 1);
  VectorXd z(9);

  EXPECT_TRUE(ran_on(Mode::gpu, gemv(ctx, 1, held, x, 0, y)));
  EXPECT_TRUE(equals(to_eigen(y), product));
  symv(ctx, 1, held, 2 * x, 0, z);
  axpy(ctx, -1, y, z);
  EXPECT_TRUE(equals(z, product));
  EXPECT_TRUE(equals(multiply(ctx, held.transposed(), x), product));
  EXPECT_TRUE(equals(solve(ctx, a, y), dense(x)));
  EXPECT_TRUE(equals(least_squares(ctx, held, z).x, dense(x)));
  EXPECT_TRUE(equals(eigh(ctx, held).values, dense(eigenvalues(ctx, a))));
  EXPECT_NEAR(dot(ctx, z, y), z.squaredNorm(), 1e-9);
  EXPECT_NEAR(row_norms(ctx, held)(2), a.row(2).norm(), 1e-12);

  copy(ctx, x, y);
  trmv(ctx, a, y);
  scale(ctx, 0, z);
  copy(ctx, y, z);
  trsv(ctx, held, z);
  EXPECT_TRUE(equals(z, dense(x)));
}

template <class Factors>
void expect_solves_and_inverts(const Factors& factors, const Eigen::MatrixXcd& a) {
  const auto b = random<Eigen::VectorXcd>(9, 1, 2);
  const Eigen::VectorXcd x = factors.solve(b);
  EXPECT_TRUE(equals(b, dense(a) * dense(x)));
  Eigen::VectorXcd again = b;
  factors.solve_in_place(again);
  EXPECT_TRUE(equals(again, dense(x)));
  const Resident<std::complex<double>> held(9, 1);
  factors.solve(b, held);
  EXPECT_TRUE(equals(to_eigen(held), dense(x)));

  const Eigen::MatrixXcd inverse = factors.inverse();
  EXPECT_TRUE(equals(Eigen::MatrixXcd::Identity(9, 9), dense(a) * dense(inverse)));
  const Resident<std::complex<double>> turned(9, 9);
  EXPECT_TRUE(ran_on(Mode::gpu, factors.inverse(turned.transposed())));
  EXPECT_TRUE(equals(to_eigen(turned.transposed()), dense(inverse)));
  EXPECT_THROW(factors.inverse(again), InvalidArgument);
}

TEST(MixedOperands, LuTakesAndGivesEigenMatrices) {
  auto a = random<Eigen::MatrixXcd>(9, 9, 1);
  const Lu lu(tiny_context(), a);
  expect_solves_and_inverts(lu, a);
  for (Index i = 0; i < 9; ++i) {
    a.row(i).swap(a.row(lu.pivots()[i] - 1));
  }
  const Dense packed = dense(to_eigen(lu.factors()));
  EXPECT_TRUE(equals(a, triangular(packed, Triangle::lower, Diagonal::unit) *
                            triangular(packed, Triangle::upper, Diagonal::stored)));
}

TEST(MixedOperands, SoDoesCholesky) {
  const auto a = matrix_of<Eigen::MatrixXcd>(positive_definite_matrix<std::complex<double>>(9, 1));
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    const Cholesky cholesky(tiny_context(), a, {triangle});
    expect_solves_and_inverts(cholesky, a);
    const Dense factor = dense(to_eigen(cholesky.factor()));
    EXPECT_TRUE(equals(
        a, triangle == Triangle::lower ? factor * adjoint(factor) : adjoint(factor) * factor));
  }
}

}  // namespace
}  // namespace breakeven::testing

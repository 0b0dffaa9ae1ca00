#include "tests/api/scoped_variable.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/eigen_matrices.hpp"

namespace breakeven::testing {
namespace {

template <class A>
concept StartsSolve = requires(Context& ctx, A&& a, Eigen::VectorXd& b) {
  solve_async(ctx, std::forward<A>(a), b, b);
};

static_assert(StartsSolve<const Eigen::MatrixXd&> && StartsSolve<Eigen::Block<Eigen::MatrixXd>>);
static_assert(!StartsSolve<Eigen::MatrixXd> &&
              !StartsSolve<Eigen::Product<Eigen::MatrixXd, Eigen::MatrixXd>>);

TEST(EigenOperands, ServeGemvAndAsynchronousCalls) {
  const auto a = random<Eigen::MatrixXd>(6, 6, 1);
  const auto x = random<Eigen::VectorXd>(6, 1, 2);
  Eigen::VectorXd b(6);
  Eigen::MatrixXd found(6, 2);
  gemv(tiny_context(), 1, a.transpose(), x, 0, b);
  solve_async(tiny_context(), a.transpose(), b, found.col(1)).get();
  EXPECT_TRUE(
      solves<double>(transposed(dense(a)), dense(found.col(1)), transposed(dense(a)) * dense(x)));
}

using Complex = std::complex<double>;
using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Whether an input is read, with the right values, from memory that starts at `first`.
template <class Expression>
bool is_read_in_place(const Expression& e, const void* first) {
  const auto borrowed = detail::input(e);
  EXPECT_TRUE(equals(e, Dense::of(borrowed.view())));
  return borrowed.view().data() == first;
}

TEST(EigenOperands, StoredMatricesAreNotCopied) {
  auto a = random<MatrixXd>(7, 5, 1);
  const auto rows = random<RowMatrix>(7, 5, 2);
  EXPECT_TRUE(is_read_in_place(a, a.data()));
  EXPECT_TRUE(is_read_in_place(rows, rows.data()));
  EXPECT_TRUE(is_read_in_place(a.transpose(), a.data()));
  EXPECT_TRUE(is_read_in_place(a.adjoint(), a.data()));
  EXPECT_TRUE(is_read_in_place(a.block(1, 2, 4, 3), &a(1, 2)));
  EXPECT_TRUE(is_read_in_place(a.transpose().block(1, 2, 3, 4), &a(2, 1)));
  EXPECT_TRUE(is_read_in_place(a.row(3), &a(3, 0)));
  EXPECT_TRUE(is_read_in_place(rows.col(3), &rows(0, 3)));
  EXPECT_TRUE(is_read_in_place(a.diagonal(), a.data()));
  EXPECT_TRUE(is_read_in_place(Eigen::Ref<const MatrixXd>(a.topRows(3)), a.data()));
  EXPECT_TRUE(is_read_in_place(Eigen::Ref<MatrixXd>(a), a.data()));
  using Padded = Eigen::Map<const MatrixXd, 0, Eigen::OuterStride<>>;
  EXPECT_TRUE(is_read_in_place(Padded(a.data(), 3, 4, Eigen::OuterStride<>(9)), a.data()));

  const auto z = random<MatrixXcd>(7, 5, 3);
  EXPECT_TRUE(is_read_in_place(z.adjoint(), z.data()));
  EXPECT_TRUE(is_read_in_place(z.conjugate(), z.data()));
  EXPECT_TRUE(is_read_in_place(z.block(1, 2, 4, 3).adjoint(), &z(1, 2)));
}

TEST(EigenOperands, OtherExpressionsAreEvaluatedOnce) {
  const auto a = random<MatrixXd>(7, 5, 1);
  int evaluations = 0;
  const auto doubled = a.unaryExpr([&](double value) {
    ++evaluations;
    return 2 * value;
  });
  EXPECT_TRUE(equals(multiply(tiny_context(), doubled.transpose(), a),
                     2.0 * (transposed(dense(a)) * dense(a))));
  EXPECT_EQ(evaluations, 35);
}

TEST(EigenOperands, AMatrixWithNoUnitStrideIsUsedInPlaceUnlessItsColumnsInterleave) {
  auto a = random<MatrixXd>(7, 5, 1);
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  Eigen::Map<MatrixXd, 0, Strides> scattered(a.data(), 3, 3, Strides(7, 2));
  EXPECT_TRUE(is_read_in_place(scattered, a.data()));
  const auto b = random<MatrixXd>(3, 3, 2);
  multiply_into(tiny_context(), b, b, scattered);
  EXPECT_TRUE(equals(MatrixXd(scattered), dense(b) * dense(b)));

  Eigen::Map<MatrixXd, 0, Strides> interleaved(a.data(), 3, 3, Strides(3, 2));
  EXPECT_FALSE(is_read_in_place(interleaved, a.data()));
  EXPECT_THROW(potrf(tiny_context(), interleaved), InvalidArgument);
}

TEST(EigenMultiply, ReturnsAMatrixOrAVector) {
  Context& ctx = tiny_context();
  const auto a = random<MatrixXd>(11, 9, 1);
  const auto b = random<RowMatrix>(13, 9, 2);
  const auto v = random<VectorXd>(9, 1, 3);
  EXPECT_TRUE(equals(multiply(ctx, a, b.transpose()), dense(a) * transposed(dense(b))));
  static_assert(std::is_same_v<decltype(multiply(ctx, a, v)), VectorXd>);
  EXPECT_TRUE(equals(multiply(ctx, a, v), dense(a) * dense(v)));
  EXPECT_TRUE(equals(multiply(ctx, v.transpose(), v), transposed(dense(v)) * dense(v)));
  EXPECT_TRUE(equals(multiply(ctx, a.leftCols(0), b.topRows(0)), Dense(11, 9)));
  const auto z = random<MatrixXcd>(11, 9, 4);
  EXPECT_TRUE(equals(multiply(ctx, z.adjoint(), z), adjoint(dense(z)) * dense(z)));
  EXPECT_THROW(static_cast<void>(multiply(ctx, a, a)), InvalidArgument);
}

TEST(EigenMultiply, IntoWritesABlockAndNeverResizes) {
  Context& ctx = tiny_context();
  const auto a = random<MatrixXd>(5, 5, 1);
  auto c = matrix_of<MatrixXd>(Dense(9, 9));
  EXPECT_TRUE(ran_on(Mode::gpu, multiply_into(ctx, a, a, c.block(1, 2, 5, 5))));
  const Dense square = dense(a) * dense(a);
  EXPECT_TRUE(equals(c.block(1, 2, 5, 5), square));
  EXPECT_NEAR(norm(dense(c)), norm(square), 1e-12);
  EXPECT_TRUE(ran_on(Mode::cpu,
                     multiply_into(ctx, a, a.col(0), c.row(8).head(5).transpose(), {Mode::cpu})));
  EXPECT_NEAR(c(8, 4), square(4, 0).real(), 1e-12);
  EXPECT_THROW(multiply_into(ctx, a, a, c), InvalidArgument);
}

TEST(EigenSelfAdjoint, ProductsAndSolvesReadOneTriangle) {
  Context& ctx = tiny_context();
  const Dense whole = positive_definite_matrix<Complex>(9, 1);
  const auto lower = matrix_of<MatrixXcd>(triangular(whole, Triangle::lower));
  auto upper = matrix_of<MatrixXcd>(triangular(whole, Triangle::upper));
  const auto b = random<MatrixXcd>(9, 9, 2);
  EXPECT_TRUE(equals(multiply(ctx, lower.selfadjointView<Eigen::Lower>(), b), whole * dense(b)));
  EXPECT_TRUE(equals(multiply(ctx, b, upper.selfadjointView<Eigen::Upper>()), dense(b) * whole));
  const MatrixXcd x = solve(ctx, upper.selfadjointView<Eigen::Upper>(), b);
  EXPECT_TRUE(solves<Complex>(whole, dense(x), dense(b)));
}

TEST(EigenSelfAdjoint, AnIndefiniteMatrixIsSolvedUnlessItWasPromisedDefinite) {
  Context& ctx = tiny_context();
  Dense whole = positive_definite_matrix<double>(9, 1);
  whole(4, 4) = -20;
  const auto lower = matrix_of<MatrixXd>(triangular(whole, Triangle::lower));
  const auto b = random<VectorXd>(9, 1, 2);
  VectorXd x = solve(ctx, lower.selfadjointView<Eigen::Lower>(), b);
  EXPECT_TRUE(solves<double>(whole, dense(x), dense(b)));
  EXPECT_THROW(
      solve_into(ctx, lower.selfadjointView<Eigen::Lower>(), b, x, {Structure::positive_definite}),
      NotPositiveDefinite);
}

TEST(EigenDefaultContext, ServesTheFormsThatNameNone) {
  const ScopedVariable mode("BREAKEVEN_MODE", "cpu");
  const ScopedVariable calibrate("BREAKEVEN_CALIBRATE", "never");
  const auto a = random<MatrixXd>(9, 9, 1);
  const auto x = random<VectorXd>(9, 1, 2);
  VectorXd b = multiply(a, x);
  VectorXd y = solve(a, b);
  EXPECT_TRUE(equals(y, dense(x)));
  EXPECT_TRUE(ran_on(Mode::cpu, multiply_into(a.transpose(), x, b)));
  EXPECT_TRUE(ran_on(Mode::cpu, solve_into(a.transpose(), b, y)));
  EXPECT_TRUE(equals(y, dense(x)));
}

template <class Matrix>
class EigenRoutines : public ::testing::Test {
 protected:
  using T = typename Matrix::Scalar;
  const Dense a0_ = positive_definite_matrix<T>(9, 1);
  const Dense b0_ = random_matrix<T>(9, 9, 2);
  const Matrix a_ = matrix_of<Matrix>(a0_);
  const Matrix b_ = matrix_of<Matrix>(b0_);
};

using MatrixTypes = ::testing::Types<MatrixXd, MatrixXcd>;
TYPED_TEST_SUITE(EigenRoutines, MatrixTypes);

TYPED_TEST(EigenRoutines, Products) {
  Context& ctx = tiny_context();
  const auto& [a, b, a0, b0] = std::tie(this->a_, this->b_, this->a0_, this->b0_);
  const auto lower = [](const Dense& whole) { return triangular(whole, Triangle::lower); };
  TypeParam c = b;
  gemm(ctx, 2, a, b.adjoint(), 3, c);
  EXPECT_TRUE(equals(c, 2.0 * (a0 * adjoint(b0)) + 3.0 * b0));
  hemm(ctx, 1, a, b, 0, c, {.from = From::right});
  EXPECT_TRUE(equals(c, b0 * a0));
  symm(ctx, 1, b + b.transpose(), a, 0, c);
  EXPECT_TRUE(equals(c, (b0 + transposed(b0)) * a0));
  gram(ctx, b, VectorXd::Constant(9, -2), c);
  EXPECT_TRUE(equals(c, -2.0 * (adjoint(b0) * b0)));

  c = matrix_of<TypeParam>(Dense(9, 9));
  syrk(ctx, 1, b, 0, c);
  EXPECT_TRUE(equals(c, lower(b0 * transposed(b0))));
  herk(ctx, 1, b.adjoint(), 0, c);
  EXPECT_TRUE(equals(c, lower(adjoint(b0) * b0)));
  syr2k(ctx, 1, a, b, 0, c);
  EXPECT_TRUE(equals(c, lower(a0 * transposed(b0) + b0 * transposed(a0))));
  her2k(ctx, 1, a, b, 0, c);
  EXPECT_TRUE(equals(c, lower(a0 * adjoint(b0) + b0 * adjoint(a0))));

  c = b;
  trmm(ctx, 2, a, c);
  EXPECT_TRUE(equals(c, 2.0 * (lower(a0) * b0)));
  trsm(ctx, 0.5, a, c);
  EXPECT_TRUE(equals(c, b0));
}

TYPED_TEST(EigenRoutines, Solvers) {
  Context& ctx = tiny_context();
  const Dense& a0 = this->a0_;
  TypeParam a;
  TypeParam x;
  std::vector<Index> pivots(9);
  const auto reset = [&] {
    a = this->a_;
    x = this->b_;
  };
  const auto solved = [&](const Dense& matrix) {
    return solves<double>(matrix, dense(x), this->b0_);
  };

  reset();
  solve_in_place(ctx, a, x);
  EXPECT_TRUE(solved(a0));
  reset();
  gesv(ctx, a, pivots, x);
  EXPECT_TRUE(solved(a0));
  reset();
  posv(ctx, a, x);
  EXPECT_TRUE(solved(a0));
  reset();
  trtrs(ctx, a, x, {.triangle = Triangle::upper});
  EXPECT_TRUE(solved(triangular(a0, Triangle::upper)));

  reset();
  getrf(ctx, a, pivots);
  getrs(ctx, a, pivots, x);
  EXPECT_TRUE(solved(a0));
  getri(ctx, a, pivots);
  const Dense inverse = dense(a);
  EXPECT_TRUE(solves<double>(a0, inverse, identity(9)));

  reset();
  potrf(ctx, a);
  potrs(ctx, a, x);
  EXPECT_TRUE(solved(a0));
  potri(ctx, a);
  EXPECT_TRUE(is_close<double>(triangular(dense(a), Triangle::lower),
                               triangular(inverse, Triangle::lower), 1));
}

}  // namespace
}  // namespace breakeven::testing

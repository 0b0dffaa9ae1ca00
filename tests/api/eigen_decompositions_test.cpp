#include "tests/support/contexts.hpp"
#include "tests/support/eigen_matrices.hpp"

namespace breakeven::testing {
namespace {

template <class Vector>
Dense diagonal_of(const Vector& values) {
  return Dense::generate(values.size(), values.size(),
                         [&](Index i, Index j) { return i == j ? values(i) : 0; });
}

TEST(EigenDecompositions, QrReturnsThinOrFullFactors) {
  const auto a = random<Eigen::MatrixXcd>(9, 5, 1);
  const auto [q, r] = qr(tiny_context(), a);
  EXPECT_EQ(q.cols(), 5);
  EXPECT_TRUE(equals(a, dense(q) * dense(r)));
  const auto full = qr(a, {.full = true, .mode = Mode::cpu});
  EXPECT_EQ(full.q.cols(), 9);
  EXPECT_TRUE(equals(a, dense(full.q) * dense(full.r)));
  Eigen::MatrixXcd alone(5, 5);
  EXPECT_TRUE(ran_on(Mode::gpu, qr(tiny_context(), a, alone)));
  EXPECT_TRUE(equals(alone, dense(r)));
}

TEST(EigenDecompositions, LeastSquaresReturnsAVectorAndTheRank) {
  auto a = random<Eigen::MatrixXd>(9, 4, 1);
  const Eigen::VectorXd b = a.col(0) + a.col(1);
  const auto [x, rank] = least_squares(tiny_context(), a, b);
  static_assert(std::is_same_v<decltype(x), const Eigen::VectorXd>);
  EXPECT_TRUE(equals(x, dense(Eigen::Vector4d(1, 1, 0, 0))));
  EXPECT_EQ(rank, 4);
  a.col(3) = a.col(0);
  EXPECT_THROW(static_cast<void>(least_squares(a, b, {.mode = Mode::cpu})), RankDeficient);
  const auto shortest = least_squares(tiny_context(), a, b, {.minimum_norm = true});
  EXPECT_TRUE(equals(shortest.x, dense(Eigen::Vector4d(0.5, 1, 0, 0.5))));
  EXPECT_EQ(shortest.rank, 3);
}

TEST(EigenDecompositions, PivotedQrReturnsTheOrderOfItsColumns) {
  const auto a = random<Eigen::MatrixXd>(19, 5, 1);
  const auto [q, r, order] = pivoted_qr(tiny_context(), a);
  EXPECT_TRUE(equals(Eigen::MatrixXd(a(Eigen::seq(0, 18), order)), dense(q) * dense(r)));
  EXPECT_EQ(pivoted_qr(a, {.full = true, .mode = Mode::cpu}).order, order);
}

TEST(EigenDecompositions, EighTakesAMetricAndASubset) {
  const Dense whole = positive_definite_matrix<double>(7, 1);
  const auto a = matrix_of<Eigen::MatrixXd>(whole);
  const Eigen::MatrixXd b = 2 * Eigen::MatrixXd::Identity(7, 7);
  const auto [values, vectors] = eigh(tiny_context(), a, b, {.subset = Subset{2, 3}});
  EXPECT_TRUE(is_close<double>(whole * dense(vectors), dense(b * vectors) * diagonal_of(values),
                               norm(whole)));
  EXPECT_TRUE(equals(eigenvalues(tiny_context(), a, {.subset = Subset{2, 3}}), dense(2 * values)));
  Eigen::VectorXd all(7);
  EXPECT_TRUE(ran_on(Mode::gpu, eigenvalues(tiny_context(), a, b, all)));
  EXPECT_TRUE(equals(eigh(a, b, {.mode = Mode::cpu}).values, dense(all)));
}

TEST(EigenDecompositions, EigReturnsComplexPairs) {
  const Eigen::Matrix2d rotation{{0, -1}, {1, 0}};
  const auto [values, vectors] = eig(tiny_context(), rotation);
  EXPECT_TRUE(equals(values, dense(Eigen::Vector2cd(Number(0, 1), Number(0, -1)))));
  EXPECT_TRUE(
      is_close<double>(dense(rotation) * dense(vectors), dense(vectors) * diagonal_of(values), 1));
  Eigen::VectorXcd alone(2);
  eig(tiny_context(), rotation, alone);
  EXPECT_TRUE(equals(eig(rotation, {Mode::cpu}).values, dense(alone)));
}

TEST(EigenDecompositions, ASelfadjointViewIsSolvedAsIndefiniteOnRequest) {
  const Eigen::Matrix2d upper{{0, 2}, {NAN, 0}};
  const Eigen::Vector2d x = solve(tiny_context(), upper.selfadjointView<Eigen::Upper>(),
                                  Eigen::Vector2d(2, 6), {Structure::hermitian});
  EXPECT_TRUE(equals(x, dense(Eigen::Vector2d(3, 1))));
}

TEST(EigenDecompositions, EighTakesASelfadjointView) {
  const Dense whole = positive_definite_matrix<std::complex<double>>(7, 1);
  const auto upper = matrix_of<Eigen::MatrixXcd>(triangular(whole, Triangle::upper));
  const auto [values, vectors] = eigh(tiny_context(), upper.selfadjointView<Eigen::Upper>());
  EXPECT_TRUE(
      is_close<double>(whole * dense(vectors), dense(vectors) * diagonal_of(values), norm(whole)));
  EXPECT_TRUE(equals(eigenvalues(tiny_context(), upper.adjoint()), dense(values)));
  EXPECT_TRUE(
      equals(eigenvalues(upper.selfadjointView<Eigen::Upper>(), {Mode::cpu}), dense(values)));
  EXPECT_TRUE(equals(eigh(upper, {Triangle::upper, Mode::cpu}).values, dense(values)));
}

TEST(EigenDecompositions, SvdTakesAnyExpression) {
  const auto a = random<Eigen::MatrixXd>(9, 5, 1);
  const auto [u, values, vh] = svd(tiny_context(), a.transpose());
  EXPECT_TRUE(equals(a.transpose(), dense(u) * diagonal_of(values) * dense(vh)));
  EXPECT_TRUE(equals(singular_values(2 * a, {Mode::cpu}), 2.0 * dense(values)));
  EXPECT_EQ(svd(a, {.full = true, .mode = Mode::cpu}).u.cols(), 9);
  Eigen::VectorXd room(8);
  EXPECT_TRUE(ran_on(Mode::gpu, singular_values(tiny_context(), a, room.tail(5))));
  EXPECT_TRUE(equals(room.tail(5), dense(values)));
}

}  // namespace
}  // namespace breakeven::testing

// Methods that are not the host's own, on matrices that tell the two apart.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

using OtherAlgorithms = DeviceTest;

/// The equations of a periodic control problem. They are symmetric and well conditioned, but LU's
/// elements grow by a quarter at each stage.
Dense control_problem(Index stages) {
  const Index half = 2 * stages;
  const auto constraint = [&](Index i, Index j) {
    const double step = std::exp(-0.05) * (i % 2 == j % 2 ? std::cosh(0.3) : std::sinh(0.3));
    return (i == j || j == i + half - 2 ? 1 : 0) - (i / 2 == j / 2 + 1 ? step : 0);
  };
  return Dense::generate(2 * half, 2 * half, [&](Index i, Index j) {
    const auto [first, last] = std::minmax(i, j);
    return last < half ? (i == j ? 0.1 : 0) : first < half ? constraint(last - half, first) : 0;
  });
}

TEST_F(OtherAlgorithms, ASymmetricSolveIsAccurateWhereLuGrows) {
  for (const Index stages : {10, 20, 30, 60, 130}) {
    const TestMatrix<double> a(control_problem(stages));
    const Dense expected = random_matrix<double>(4 * stages, 2, stages);
    const TestMatrix<double> b(a.values() * expected);
    TestMatrix<double> x(Dense(4 * stages, 2));
    const Decision decision =
        solve(forced_context(), a.view(), b.view(), x.view(), {.structure = Structure::symmetric});
    EXPECT_TRUE(x.holds(expected, 50)) << stages << " stages: " << decision;
    EXPECT_TRUE(stages < 60 || decision.redo == Redo::inaccurate_result) << decision;
  }
}

TEST_F(OtherAlgorithms, APivotedQrFindsTheRankBeneathHeavyRows) {
  constexpr Index m = 90;
  constexpr Index rank = 30;
  for (const int bits : {20, 45, 58, 90}) {
    const Dense random = random_matrix<double>(m, rank, bits);
    const auto independent = [&](Index i, Index j) {
      return i < 6 && j < 20 ? 0
                             : std::ldexp(std::round(4 * random(i, j).real()), i < 6 ? bits : 0);
    };
    const TestMatrix<double> a(Dense::generate(m, rank + 10, [&](Index i, Index j) {
      return j < rank ? independent(i, j) : independent(i, j - 10) - independent(i, j - rank);
    }));
    TestMatrix<double> r(Dense(rank + 10, rank + 10));
    std::vector<Index> order(rank + 10);
    pivoted_qr(forced_context(), a.view(), r.view(), order);
    const Dense found = r.values();
    for (Index i = 0; i < found.rows(); ++i) {
      EXPECT_EQ(std::abs(found(i, i)) > 0.01, i < rank) << "pivot " << i << ", " << bits << " bits";
    }
  }
}

TEST_F(OtherAlgorithms, EigOfAPermutationKeepsTheDevice) {
  for (const auto& [type, unit] : {std::pair{Type::d, Number(1)}, {Type::z, Number(0, 1)}}) {
    const Dense shift = Dense::generate(
        200, 200, [&, one = unit](Index i, Index j) { return i == (j + 1) % 200 ? one : 0.0; });
    EXPECT_TRUE(ran_on(Mode::gpu, check_eig_of(shift, forced_context(), {.type = type})));
  }
}

TEST_F(OtherAlgorithms, ANanInACholeskyFactorizationIsATypedError) {
  constexpr Index n = 70;
  for (const Mode mode : {Mode::gpu, Mode::cpu}) {
    for (const auto& [row, col] : {std::pair<Index, Index>{0, 0}, {n - 1, n - 1}, {40, 3}}) {
      Dense spoiled = positive_definite_matrix<double>(n, 1);
      spoiled(row, col) = NAN;
      TestMatrix<double> a(spoiled);
      TestMatrix<double> b(Dense(n, 1, 1));
      Context& ctx = forced_context();
      EXPECT_THROW(Cholesky<double>(ctx, a.view(), {.mode = mode}), NotPositiveDefinite);
      EXPECT_THROW(solve(ctx, a.view(), TestMatrix<double>(Dense(n, 1, 1)).view(), b.view(),
                         {.structure = Structure::positive_definite, .mode = mode}),
                   NotPositiveDefinite);
      EXPECT_TRUE(a.unchanged() && b.unchanged());
      EXPECT_THROW(potrf(ctx, a.view(), {.mode = mode}), NotPositiveDefinite);
    }
  }
}

}  // namespace
}  // namespace breakeven::testing

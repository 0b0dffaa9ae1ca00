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

}  // namespace
}  // namespace breakeven::testing

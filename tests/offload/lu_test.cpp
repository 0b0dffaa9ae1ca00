// Our own LU, at sizes that fill its panels, blocks and clusters.
#include "tests/offload/case.hpp"
#include "tests/support/contexts.hpp"

#include <breakeven/transfer.hpp>

#include <future>

namespace breakeven::testing {
namespace {

template <class T>
struct Factored {
  std::vector<T> elements;
  std::vector<Index> pivots;
  Decision decision{};

  Factored(Context& ctx, const Dense& a, Mode mode) : pivots(std::min(a.rows(), a.cols())) {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        elements.push_back(narrow<T>(a(i, j)));
      }
    }
    decision = getrf(ctx, col_major(elements.data(), a.rows(), a.cols()), pivots, {mode});
  }
};

/// The largest element of P a v - L U v, for a vector of ones, over that of |L| |U| v.
template <class T>
double backward_error(const Dense& a, const Factored<T>& lu) {
  const Index count = std::ssize(lu.pivots);
  std::vector<Number> residual(a.rows());
  std::vector<Number> sums(count);
  std::vector<double> sizes(count);
  const auto at = [&](Index i, Index j) { return Number(lu.elements[i + j * a.rows()]); };
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      residual[i] += a(i, j);
      if (i <= j) {
        sums[i] += at(i, j);
        sizes[i] += std::abs(at(i, j));
      }
    }
  }
  for (Index i = 0; i < count; ++i) {
    std::swap(residual[i], residual.at(lu.pivots[i] - 1));
  }
  double worst = 0;
  for (Index i = 0; i < a.rows(); ++i) {
    double size = 0;
    for (Index j = 0; j < std::min(i + 1, count); ++j) {
      const Number multiplier = i == j ? 1 : at(i, j);
      residual[i] -= multiplier * sums[j];
      size += std::abs(multiplier) * sizes[j];
    }
    worst = std::max(worst, std::abs(residual[i]) / size);
  }
  return worst;
}

template <class T>
class OwnLu : public DeviceTest {
 protected:
  static Factored<T> on_device(const Dense& a) {
    Factored<T> lu(forced_context(), a, Mode::gpu);
    EXPECT_TRUE(ran_on(Mode::gpu, lu.decision));
    return lu;
  }

  static std::vector<Index> hosts_pivots(const Dense& a) {
    return Factored<T>(forced_context(), a, Mode::cpu).pivots;
  }

  /// The simulated device only has the host's code to run.
  static Index tall() { return tests_cuda() ? 17000 : 1030; }
};

TYPED_TEST_SUITE(OwnLu, ScalarTypes);

TYPED_TEST(OwnLu, IsBackwardStableAtEveryShape) {
  constexpr double epsilon = std::numeric_limits<decltype(std::abs(TypeParam{}))>::epsilon();
  std::vector<std::pair<Index, Index>> shapes{{1, 1}, {33, 33}, {40, 300}, {1025, 37}};
  if (tests_cuda()) {
    shapes.insert(shapes.end(), {{300, 700}, {1101, 600}, {9000, 290}, {17000, 70}, {33000, 9}});
  }
  for (const auto& [rows, cols] : shapes) {
    SCOPED_TRACE(::testing::Message() << rows << " x " << cols);
    const Dense a = random_matrix<TypeParam>(rows, cols, 1);
    const Factored<TypeParam> lu = this->on_device(a);
    EXPECT_LT(backward_error(a, lu), 4 * epsilon);
    // In single precision, rounding decides among some pivots.
    EXPECT_TRUE(epsilon > 1e-10 || lu.pivots == this->hosts_pivots(a));
  }
}

TYPED_TEST(OwnLu, SolvesForAFewColumnsAtEveryShape) {
  constexpr double epsilon = std::numeric_limits<decltype(std::abs(TypeParam{}))>::epsilon();
  std::vector<std::pair<Index, Index>> shapes{{1, 2}, {33, 17}, {257, 3}};
  if (tests_cuda()) {
    shapes.insert(shapes.end(), {{256, 9}, {40, 512}, {512, 2}, {700, 19}});
  }
  for (const auto& [n, k] : shapes) {
    const Dense a = random_matrix<TypeParam>(n, n, 1);
    const Dense b = random_matrix<TypeParam>(n, k, 2);
    TestMatrix<TypeParam> solution(b);
    const TestMatrix<TypeParam> matrix(a);
    const TestMatrix<TypeParam> sides(b);
    ASSERT_TRUE(
        ran_on(Mode::gpu, solve(forced_context(), matrix.view(), sides.view(), solution.view())));
    const Dense x = solution.values();
    double worst = 0;
    for (Index entry = 0; entry < n * k; ++entry) {
      const auto [col, row] = std::div(entry, n);
      Number residual = b(row, col);
      double size = 0;
      for (Index j = 0; j < n; ++j) {
        residual -= a(row, j) * x(j, col);
        size += std::abs(a(row, j) * x(j, col));
      }
      worst = std::max(worst, static_cast<double>(std::abs(residual)) / size);
    }
    EXPECT_LT(worst, 100 * epsilon) << n << " x " << k;
  }
}

// Every step is exact, and has equals in many warps and blocks, some of them displaced earlier.
TYPED_TEST(OwnLu, TakesTheFirstOfEqualPivots) {
  constexpr Index cols = 67;
  const Dense a = Dense::generate(this->tall(), cols, [](Index i, Index j) {
    return Number((5 * i + 3) % cols != j ? 0 : i % 3 == 0 ? -2 : 2);
  });
  EXPECT_EQ(this->on_device(a).pivots, this->hosts_pivots(a));
}

TYPED_TEST(OwnLu, ComparesTheSumsOfTheParts) {
  const Dense a = Dense::generate(this->tall(), 1, [](Index i, Index /*col*/) {
    return i == 700 ? Number(3, -3) : Number(i == 5 ? 5 : 1);
  });
  EXPECT_EQ(this->on_device(a).pivots.front(), std::is_floating_point_v<TypeParam> ? 6 : 701);
}

TYPED_TEST(OwnLu, GivesTheSameBitsBesideOtherWork) {
  const Index order = tests_cuda() ? 1500 : 40;
  const Dense a = random_matrix<TypeParam>(order, order, 2);
  const Factored<TypeParam> alone = this->on_device(a);
  std::vector<std::future<Factored<TypeParam>>> together(4);
  for (auto& run : together) {
    run = std::async(std::launch::async, [&] { return this->on_device(a); });
  }
  for (auto& run : together) {
    EXPECT_TRUE(run.get().elements == alone.elements);
  }
}

class SimulatedLu : public SimulatorTest {
 protected:
  SimulatedLu() { options_.backend = BREAKEVEN_SIMULATED_BACKEND; }

  Options options_ = tiny_options();
};

TEST_F(SimulatedLu, ACardWithNoClustersGetsTheVendors) {
  Context ctx(options_);
  const Dense a = random_matrix<double>(20, 20, 1);
  EXPECT_EQ(Factored<double>(ctx, a, Mode::gpu).decision.method, "look_ahead");
  dials().has_clusters = false;
  EXPECT_EQ(Factored<double>(ctx, a, Mode::gpu).decision.method, "lu");
}

TEST_F(SimulatedLu, RowsThatCameEarlyAreTakenBackIfALaterPivotIsNegligible) {
  constexpr Index n = 40;
  const Dense random = random_matrix<double>(n, n, 1);
  const Dense a = Dense::generate(
      n, n, [&](Index i, Index j) { return random(i, j) * Number(j == n - 1 ? 1e-30 : 1); });
  Context ctx(options_);
  dials().seconds_per_flop[0] = 4e-6;
  const Factored<double> redone(ctx, a, Mode::gpu);
  EXPECT_EQ(redone.decision.redo, Redo::negligible_pivot);
  EXPECT_GT(transfer_statistics(ctx).downloads.staged_bytes, options_.tile * n * sizeof(double));
  EXPECT_EQ(redone.elements, Factored<double>(ctx, a, Mode::cpu).elements);
}

}  // namespace
}  // namespace breakeven::testing

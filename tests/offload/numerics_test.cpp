// Unusual numerics belong to the host: forcing the device must not change the outcome by a bit.
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <breakeven/transfer.hpp>

#include <numeric>

namespace breakeven::testing {
namespace {

constexpr Index n = 21;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The operands of a call, and how it ended.
template <Scalar T>
struct Trial {
  TestMatrix<T> a;
  TestMatrix<T> b;
  TestMatrix<T> x{Dense(n, 3, 7)};
  std::vector<Index> pivots = std::vector<Index>(n);
  std::optional<Index> singular_at{};
  std::optional<Index> indefinite_at{};
  Decision decision{};
};

enum class Routine : std::uint8_t {
  solve,
  getrf,
  gesv,
  getri,
  getrs,
  solve_cholesky,
  potrf,
  posv,
  potri,
  trtrs,
  trtri,
  trsm,
  trmm
};

constexpr std::array lu_routines{Routine::solve, Routine::getrf, Routine::gesv};
constexpr std::array cholesky_routines{Routine::solve_cholesky, Routine::potrf, Routine::posv};

template <Scalar T>
Decision call(Routine routine, Trial<T>& trial, Mode mode) {
  Context& ctx = tiny_context();
  const MatrixView<T> a = trial.a.view();
  const MatrixView<T> b = trial.b.view();
  switch (routine) {
    case Routine::solve:
      return solve(ctx, a, b, trial.x.view(), {.mode = mode});
    case Routine::getrf:
      return getrf(ctx, a, trial.pivots, {.mode = mode});
    case Routine::gesv:
      return gesv(ctx, a, trial.pivots, b, {.mode = mode});
    case Routine::getri:
      return getri(ctx, a, trial.pivots, {.mode = mode});
    case Routine::getrs:
      return getrs(ctx, a, trial.pivots, b, {.mode = mode});
    case Routine::solve_cholesky:
      return solve(ctx, a, b, trial.x.view(),
                   {.structure = Structure::positive_definite, .mode = mode});
    case Routine::potrf:
      return potrf(ctx, a, {.mode = mode});
    case Routine::posv:
      return posv(ctx, a, b, {.mode = mode});
    case Routine::potri:
      return potri(ctx, a, {.mode = mode});
    case Routine::trtrs:
      return trtrs(ctx, a, b, {.mode = mode});
    case Routine::trtri:
      return trtri(ctx, a, {.mode = mode});
    case Routine::trsm:
      return trsm(ctx, 1, a, b, {.mode = mode});
    default:
      return trmm(ctx, 1, a, b, {.mode = mode});
  }
}

template <Scalar T>
Trial<T> attempt(Routine routine, const Dense& a, const Dense& b, Mode mode) {
  Trial<T> trial{TestMatrix<T>(a), TestMatrix<T>(b)};
  std::iota(trial.pivots.begin(), trial.pivots.end(), 1);
  try {
    trial.decision = call(routine, trial, mode);
  } catch (const SingularMatrix& error) {
    trial.singular_at = error.index();
  } catch (const NotPositiveDefinite& error) {
    trial.indefinite_at = error.index();
  }
  return trial;
}

template <class T>
class Numerics : public DeviceTest {
 protected:
  void TearDown() override {
    if (!IsSkipped() && !HasFatalFailure()) {
      EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(tiny_context(), {}))) << "the device stays in use";
    }
  }

  /// Returns the trial that was sent to the device.
  static Trial<T> as_the_host(Routine routine, const Dense& a,
                              const Dense& b = random_matrix<T>(n, 3, 2)) {
    SCOPED_TRACE(static_cast<int>(routine));
    const Trial<T> host = attempt<T>(routine, a, b, Mode::cpu);
    Trial<T> device = attempt<T>(routine, a, b, Mode::gpu);
    EXPECT_EQ(device.singular_at, host.singular_at);
    EXPECT_EQ(device.indefinite_at, host.indefinite_at);
    EXPECT_EQ(device.pivots, host.pivots);
    EXPECT_TRUE(device.a.identical_to(host.a));
    EXPECT_TRUE(device.b.identical_to(host.b));
    EXPECT_TRUE(device.x.identical_to(host.x));
    if (device.singular_at || device.indefinite_at) {
      EXPECT_TRUE(device.b.unchanged());
      EXPECT_TRUE(device.x.unchanged());
    } else {
      EXPECT_TRUE(device.decision.redone()) << device.decision;
    }
    return device;
  }
};

TYPED_TEST_SUITE(Numerics, ScalarTypes);

TYPED_TEST(Numerics, OneNanOrInfinityInTheMatrixIsLeftToTheHost) {
  for (const double value : {not_a_number, infinity, -infinity}) {
    for (const auto& [row, col] : {std::pair<Index, Index>{0, 0}, {13, 9}, {n - 1, n - 1}}) {
      Dense a = positive_definite_matrix<TypeParam>(n, 1);
      a(row, col) = value;
      for (const Routine routine :
           {Routine::solve, Routine::getrf, Routine::gesv, Routine::getri, Routine::getrs,
            Routine::solve_cholesky, Routine::potrf, Routine::posv, Routine::potri, Routine::trtrs,
            Routine::trtri}) {
        const auto trial = this->as_the_host(routine, a);
        if (!trial.singular_at && !trial.indefinite_at) {
          EXPECT_EQ(trial.decision.redo, Redo::non_finite_input);
        }
      }
    }
  }
}

TYPED_TEST(Numerics, OneNanInTheRightHandSidesIsLeftToTheHost) {
  Dense b = random_matrix<TypeParam>(n, 3, 2);
  b(11, 0) = not_a_number;
  for (const Routine routine : {Routine::solve, Routine::gesv, Routine::posv, Routine::trtrs}) {
    const auto trial = this->as_the_host(routine, positive_definite_matrix<TypeParam>(n, 1), b);
    EXPECT_EQ(trial.decision.redo, Redo::non_finite_input);
  }
}

TYPED_TEST(Numerics, AnInfinityInATriangularMatrixIsLeftToTheHost) {
  Dense a = triangular_matrix<TypeParam>(n, Triangle::lower, 1);
  a(2, 1) = infinity;
  for (const Routine routine : {Routine::trsm, Routine::trmm}) {
    const auto trial = attempt<TypeParam>(routine, a, random_matrix<TypeParam>(n, 3, 2), Mode::gpu);
    EXPECT_EQ(trial.decision.redo, Redo::non_finite_input);
    EXPECT_FALSE(std::isfinite(std::abs(trial.b.values()(2, 0))));
  }
}

TYPED_TEST(Numerics, AZeroColumnIsSingularAtItsIndex) {
  Dense a = random_matrix<TypeParam>(n, n, 1);
  std::fill_n(&a(0, 12), n, 0);
  for (const Routine routine : lu_routines) {
    EXPECT_EQ(this->as_the_host(routine, a).singular_at, 12);
  }
}

TYPED_TEST(Numerics, AllOnesFailsAtTheSecondPivot) {
  for (const Routine routine : lu_routines) {
    EXPECT_EQ(this->as_the_host(routine, Dense(n, n, 1)).singular_at, 1);
  }
  for (const Routine routine : cholesky_routines) {
    EXPECT_EQ(this->as_the_host(routine, Dense(n, n, 1)).indefinite_at, 1);
  }
}

// Whether the last pivot is exactly zero depends on the order of rounding.
TYPED_TEST(Numerics, TwoEqualRowsEndAsOnTheHost) {
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    const Dense rows = random_matrix<TypeParam>(n, n, seed);
    const Dense a =
        Dense::generate(n, n, [&](Index i, Index j) { return rows(i == 17 ? 4 : i, j); });
    for (const Routine routine : lu_routines) {
      this->as_the_host(routine, a);
    }
  }
}

TYPED_TEST(Numerics, AnIndefiniteMatrixNamesItsFirstBadMinor) {
  for (const Index minor : {Index{0}, Index{10}, n - 1}) {
    Dense a = positive_definite_matrix<TypeParam>(n, 1);
    a(minor, minor) = -1;
    for (const Routine routine : cholesky_routines) {
      EXPECT_EQ(this->as_the_host(routine, a).indefinite_at, minor);
    }
  }
}

TYPED_TEST(Numerics, AZeroOnTheDiagonalOfAFactorIsNamed) {
  Dense a = triangular_matrix<TypeParam>(n, Triangle::lower, 1);
  a(14, 14) = 0;
  for (const Routine routine : {Routine::trtrs, Routine::trtri, Routine::getri, Routine::potri}) {
    EXPECT_EQ(this->as_the_host(routine, a).singular_at, 14);
  }
}

TYPED_TEST(Numerics, ASolutionThatOverflowsIsLeftToTheHost) {
  const double largest = std::numeric_limits<Real<TypeParam>>::max();
  for (const Routine routine : {Routine::solve, Routine::gesv, Routine::posv, Routine::trtrs}) {
    const auto trial = this->as_the_host(routine, 0x1p-10 * identity(n), Dense(n, 3, largest / 4));
    EXPECT_EQ(trial.decision.redo, Redo::non_finite_result);
  }
}

TYPED_TEST(Numerics, NanInTheOtherTriangleIsNeverSeen) {
  const Dense whole = positive_definite_matrix<TypeParam>(n, 1);
  const Dense a = Dense::generate(
      n, n, [&](Index i, Index j) { return i < j ? Number(not_a_number) : whole(i, j); });
  for (const Routine routine :
       {Routine::solve_cholesky, Routine::potrf, Routine::posv, Routine::potri, Routine::trtrs,
        Routine::trtri, Routine::trsm, Routine::trmm}) {
    const auto trial = attempt<TypeParam>(routine, a, random_matrix<TypeParam>(n, 3, 2), Mode::gpu);
    EXPECT_TRUE(ran_on(Mode::gpu, trial.decision)) << static_cast<int>(routine);
    EXPECT_TRUE(std::isfinite(norm(trial.b.values()) + norm(trial.x.values())));
  }
}

TYPED_TEST(Numerics, TheInverseOfAUnitTriangleMovesNothingOfItsDiagonal) {
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    Dense values = triangular_matrix<TypeParam>(n, triangle, 1);
    values(0, 0) = values(n - 1, n - 1) = not_a_number;
    TestMatrix<TypeParam> a(values, by_columns, triangle);
    const auto downloaded = [] {
      return transfer_statistics(tiny_context()).downloads.staged_bytes;
    };
    const auto bytes_of_inverse = [&](MatrixView<TypeParam> view, Diagonal diagonal) {
      const auto before = downloaded();
      EXPECT_TRUE(ran_on(Mode::gpu, trtri(tiny_context(), view, {triangle, diagonal})));
      return downloaded() - before;
    };
    TestMatrix<TypeParam> smaller(triangular_matrix<TypeParam>(n - 1, triangle, 1));
    // The check of an inverse reads three images of four probes, each of which is a row longer.
    EXPECT_EQ(bytes_of_inverse(a.view(), Diagonal::unit),
              bytes_of_inverse(smaller.view(), Diagonal::stored) + 12 * sizeof(TypeParam));
  }
}

TYPED_TEST(Numerics, AFailedSolveInPlaceLeavesTheRightHandSides) {
  for (const Mode mode : {Mode::cpu, Mode::gpu}) {
    for (const Layout layout : output_layouts) {
      for (const Structure structure : {Structure::general, Structure::positive_definite}) {
        TestMatrix<TypeParam> a(Dense(n, n, 1), layout);
        TestMatrix<TypeParam> b(random_matrix<TypeParam>(n, 3, 2), layout);
        EXPECT_THROW(solve_in_place(tiny_context(), a.view(), b.view(),
                                    {.structure = structure, .mode = mode}),
                     FactorizationError);
        EXPECT_TRUE(b.unchanged());
      }
    }
  }
}

}  // namespace
}  // namespace breakeven::testing

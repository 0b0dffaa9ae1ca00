// Decompositions of matrices that are hard or impossible, and on a device that gets them wrong.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

namespace breakeven::testing {
namespace {

using HardMatrices = DeviceTest;

/// A random matrix whose columns shrink by powers of two, from 1 to 2^-bits.
Dense graded_matrix(Index rows, Index cols, int bits) {
  const Dense a = random_matrix<float>(rows, cols, 5);
  return Dense::generate(rows, cols, [&](Index i, Index j) {
    return a(i, j) * std::ldexp(1.0, -static_cast<int>(bits * j / (cols - 1)));
  });
}

TEST_F(HardMatrices, SmallSingularValuesOfAGradedMatrixKeepTheirDigits) {
  for (const Index rows : {40, 90}) {
    const Dense a = graded_matrix(rows, 40, 60);
    EXPECT_TRUE(ran_on(Mode::gpu, check_svd_of(a, forced_context(), {})));
    const auto found = singular_values_of(a, forced_context(), {});
    const auto expected = singular_values_of(a, forced_context(), {.mode = Mode::cpu});
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_NEAR(found[i] / expected[i], 1, 1e-9) << "value " << i << " of " << rows << " rows";
    }
  }
}

TEST_F(HardMatrices, ColumnsWhoseSquaresUnderflowAreDecomposed) {
  for (const auto& [type, bits] : {std::pair{Type::s, 100}, std::pair{Type::d, 700}}) {
    for (const Index rows : {12, 30}) {
      const Dense a = graded_matrix(rows, 12, bits);
      EXPECT_EQ(check_qr_of(a, forced_context(), {.type = type}).redo, Redo::extreme_scale);
      check_svd_of(a, forced_context(), {.type = type});
      check_svd_of(adjoint(a), forced_context(), {.type = type});
    }
  }
}

TEST_F(HardMatrices, ZeroHugeAndTinyMatricesGoToTheHost) {
  for (const double scale : {0.0, 0x1p-100, 0x1p100}) {
    const Dense a = scale * positive_definite_matrix<float>(9, 1);
    for (const auto check : {check_qr_of, check_eigh_of, check_svd_of}) {
      EXPECT_EQ(check(a, forced_context(), {.type = Type::s}).redo, Redo::extreme_scale) << scale;
    }
  }
}

TEST_F(HardMatrices, NonFiniteInputIsATypedErrorAndTheDeviceStaysInUse) {
  constexpr Index n = 9;
  Context& ctx = tiny_context();
  for (const Mode mode : {Mode::gpu, Mode::cpu}) {
    for (const auto& [at, value] :
         {std::pair{Index{0}, NAN}, std::pair{n / 2, INFINITY}, std::pair{n - 1, -INFINITY}}) {
      const TestMatrix<double> good(positive_definite_matrix<double>(n, 1));
      Dense spoiled = good.values();
      spoiled(at, at) = value;
      const TestMatrix<double> bad(spoiled);
      TestMatrix<double> x(Dense(n, n));
      TestMatrix<double> y(Dense(n, n));
      std::vector<double> values(n);
      const auto fit = [&](auto a, auto b, bool minimum_norm) {
        return message_of<NonFiniteInput>([&] {
          least_squares(ctx, a, b, x.view(), {.minimum_norm = minimum_norm, .mode = mode});
        });
      };
      EXPECT_EQ(fit(bad.view(), good.view(), false), "least_squares: a holds a NaN or an infinity");
      EXPECT_EQ(fit(good.view(), bad.view(), true), "least_squares: b holds a NaN or an infinity");
      EXPECT_TRUE(x.unchanged());
      EXPECT_THROW(qr(ctx, bad.view(), x.view(), y.view(), {mode}), NonFiniteInput);
      EXPECT_THROW(eigh(ctx, bad.view(), values, x.view(), {.mode = mode}), NonFiniteInput);
      EXPECT_THROW(eigenvalues(ctx, bad.view(), values, {.mode = mode}), NonFiniteInput);
      EXPECT_THROW(svd(ctx, bad.view(), x.view(), values, y.view(), {mode}), NonFiniteInput);
      EXPECT_THROW(singular_values(ctx, bad.view(), values, {mode}), NonFiniteInput);
      EXPECT_TRUE(bad.unchanged() && good.unchanged());
    }
  }
  EXPECT_TRUE(ran_on(Mode::gpu, check_eigh(ctx, {})));
}

TEST_F(HardMatrices, RankDeficiencyNamesTheColumnOnEitherSide) {
  Dense dependent = random_matrix<double>(30, 8, 1);
  for (Index i = 0; i < dependent.rows(); ++i) {
    dependent(i, 5) = dependent(i, 1) - 3.0 * dependent(i, 2);
  }
  for (const Mode mode : {Mode::gpu, Mode::cpu}) {
    for (const auto& [matrix, where] : {std::pair{dependent, "column at index 5"},
                                        std::pair{adjoint(dependent), "row at index 5"},
                                        std::pair{Dense(30, 8, 1), "column at index 1"},
                                        std::pair{Dense(30, 8), "column at index 0"}}) {
      const TestMatrix<double> a(matrix);
      const TestMatrix<double> b(Dense(matrix.rows(), 1, 1));
      TestMatrix<double> x(Dense(matrix.cols(), 1));
      const std::string message = message_of<RankDeficient>(
          [&] { least_squares(tiny_context(), a.view(), b.view(), x.view(), {.mode = mode}); });
      EXPECT_NE(message.find(where), std::string::npos) << message;
      EXPECT_TRUE(a.unchanged() && b.unchanged() && x.unchanged());
    }
  }
}

TEST_F(HardMatrices, ARankThatRoundingCouldChangeIsTheHosts) {
  const TestMatrix<double> a(
      Dense::generate(4, 3, [](Index i, Index j) { return i == j ? std::pow(0.5, i) : 0; }));
  const TestMatrix<double> b(Dense(4, 1, 1));
  TestMatrix<double> x(Dense(3, 1));
  const auto fit_with = [&](double cutoff) {
    return least_squares(tiny_context(), a.view(), b.view(), x.view(), {true, cutoff});
  };
  EXPECT_EQ(fit_with(0.25).decision.redo, Redo::near_threshold);
  const Fit clear = fit_with(0.3);
  EXPECT_TRUE(ran_on(Mode::gpu, clear.decision));
  EXPECT_EQ(clear.rank, 2);
  EXPECT_TRUE(
      x.holds(Dense::generate(3, 1, [](Index i, Index) { return (i + 1.0) * (i < 2); }), 2));
}

TEST_F(HardMatrices, BadShapesAndOptionsAreNamed) {
  Context& ctx = tiny_context();
  const TestMatrix<double> a(Dense(5, 3));
  TestMatrix<double> thin(Dense(5, 3));
  TestMatrix<double> square(Dense(3, 3));
  TestMatrix<double> wrong(Dense(4, 4));
  std::vector<double> three(3);
  std::vector<double> four(4);
  const auto refusal = [](const auto& action) { return message_of<InvalidArgument>(action); };
  EXPECT_EQ(refusal([&] { qr(ctx, a.view(), wrong.view(), square.view()); }),
            "qr: a is 5x3 but q is 4x4");
  EXPECT_EQ(refusal([&] { qr(ctx, a.view(), thin.view(), wrong.view()); }),
            "qr: q is 5x3 but r is 4x4");
  EXPECT_EQ(refusal([&] { svd(ctx, a.view(), thin.view(), three, wrong.view()); }),
            "svd: a is 5x3 but vh is 4x4");
  EXPECT_EQ(refusal([&] { singular_values(ctx, a.view(), four); }),
            "singular_values: a is 5x3 and has 3 values, but there is room for 4");
  EXPECT_EQ(refusal([&] { eigenvalues(ctx, a.view(), three); }),
            "eigenvalues: a is 5x3 but must be square");
  EXPECT_EQ(refusal([&] { least_squares(ctx, a.view(), thin.view(), wrong.view()); }),
            "least_squares: a is 5x3 but x is 4x4");
  EXPECT_EQ(refusal([&] {
              least_squares(ctx, a.view(), a.view(), square.view(), {true, -1});
            }),
            "least_squares: the cutoff is -1, but must be at least 0 and below 1");
  EXPECT_EQ(refusal([&] {
              least_squares(ctx, a.view(), a.view(), square.view(), {false, 0.1});
            }),
            "least_squares: a cutoff needs `minimum_norm`");
  EXPECT_THROW(eigh(ctx, square.view(), three, square.view()), InvalidArgument);
}

class FlawedDevice : public SimulatorTest {
 protected:
  static Options options() {
    Options options = forced_options();
    options.backend = BREAKEVEN_SIMULATED_BACKEND;
    return options;
  }

  Context ctx_{options()};
};

TEST_F(FlawedDevice, AFlawedFastSvdGivesWayToTheSlowOne) {
  for (const Flaw flaw : {Flaw::reports_failure, Flaw::not_a_number, Flaw::inaccurate}) {
    dials().fast_svd_flaw = flaw;
    for (const Check check : {check_svd, check_singular_values, check_minimum_norm}) {
      EXPECT_TRUE(ran_on(Mode::gpu, check(ctx_, {})));
    }
  }
}

TEST_F(FlawedDevice, AFlawedEigensolverGivesWayToTheHost) {
  dials().fast_svd_flaw = Flaw::reports_failure;
  for (const auto& [flaw, redo] : {std::pair{Flaw::reports_failure, Redo::failed_factorization},
                                   std::pair{Flaw::not_a_number, Redo::non_finite_result},
                                   std::pair{Flaw::inaccurate, Redo::inaccurate_result}}) {
    dials().eigensolver_flaw = flaw;
    for (const Check check :
         {check_eigh, check_eigenvalues, check_svd, check_singular_values, check_minimum_norm}) {
      EXPECT_EQ(check(ctx_, {}).redo, redo);
    }
  }
}

TEST_F(FlawedDevice, ANonsensicalWorkSpaceSendsTheCallToTheHost) {
  ASSERT_TRUE(ctx_.start_device());
  dials().workspace_answer = SIZE_MAX - 7;
  for (const Check check : {check_qr, check_least_squares, check_eigh, check_svd}) {
    EXPECT_EQ(check(ctx_, {}).redo, Redo::out_of_memory);
  }
}

}  // namespace
}  // namespace breakeven::testing

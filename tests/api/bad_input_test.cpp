#include "tests/support/contexts.hpp"
#include "tests/support/test_matrix.hpp"
#include "tests/support/text.hpp"

#include <functional>

namespace breakeven::testing {
namespace {

class BadInput : public SimulatorTest {
 protected:
  /// A block of one of three separate matrices.
  MatrixView<double> a(Index rows, Index cols) { return first_.view().block(0, 0, rows, cols); }
  MatrixView<double> b(Index rows, Index cols) { return second_.view().block(0, 0, rows, cols); }
  MatrixView<double> c(Index rows, Index cols) { return third_.view().block(0, 0, rows, cols); }

  /// The call throws with these phrases, writes nothing and opens no device.
  ::testing::AssertionResult refused(const std::function<void()>& call,
                                     std::initializer_list<std::string_view> phrases) {
    const std::vector<Index> pivots = pivots_;
    const ::testing::AssertionResult result = throws<InvalidArgument>(call, phrases);
    EXPECT_TRUE(first_.unchanged() && second_.unchanged() && third_.unchanged());
    EXPECT_EQ(pivots_, pivots);
    EXPECT_FALSE(ctx_.device_started());
    return result;
  }

  Context ctx_{tiny_options()};
  TestMatrix<double> first_{random_matrix<double>(9, 9, 1)};
  TestMatrix<double> second_{random_matrix<double>(9, 9, 2)};
  TestMatrix<double> third_{random_matrix<double>(9, 9, 3)};
  std::vector<Index> pivots_{1, 2, 3};
};

TEST_F(BadInput, MismatchedProductsGiveTheShapes) {
  EXPECT_TRUE(refused([&] { gemm(ctx_, 1, a(3, 4), b(5, 2), 0, c(3, 2)); },
                      {"gemm: a is 3x4 but b is 5x2"}));
  EXPECT_TRUE(refused([&] { gemm(ctx_, 1, a(3, 4), b(4, 2), 0, c(2, 3)); }, {"3x2", "c is 2x3"}));
  EXPECT_TRUE(
      refused([&] { symm(ctx_, 1, a(3, 4), b(3, 2), 0, c(3, 2)); }, {"symm", "3x4", "square"}));
  EXPECT_TRUE(refused([&] { hemm(ctx_, 1, a(3, 3), b(3, 2), 0, c(3, 2), {.from = From::right}); },
                      {"hemm", "3x3", "3x2"}));
  EXPECT_TRUE(refused([&] { symm(ctx_, 1, a(3, 3), b(3, 2), 0, c(3, 4)); }, {"3x2", "3x4"}));
  EXPECT_TRUE(refused([&] { syrk(ctx_, 1, a(3, 4), 0, c(4, 4)); }, {"syrk", "3x4", "4x4"}));
  EXPECT_TRUE(refused([&] { herk(ctx_, 1, a(3, 4), 0, c(3, 4)); }, {"herk", "c is 3x4", "square"}));
  EXPECT_TRUE(
      refused([&] { syr2k(ctx_, 1, a(3, 4), b(3, 5), 0, c(3, 3)); }, {"syr2k", "3x4", "3x5"}));
  EXPECT_TRUE(refused([&] { trmm(ctx_, 1, a(3, 3), b(4, 3)); }, {"trmm", "3x3", "4x3"}));
  EXPECT_TRUE(refused([&] { trsm(ctx_, 1, a(3, 4), b(3, 3)); }, {"trsm", "3x4", "square"}));
  const std::vector<double> weights(5);
  EXPECT_TRUE(refused([&] { gram(ctx_, a(4, 3), weights, c(3, 3)); }, {"gram", "4x3", "5x1"}));
  EXPECT_TRUE(refused([&] { gram(ctx_, a(5, 3), weights, c(5, 5)); }, {"gram", "5x3", "5x5"}));
}

TEST_F(BadInput, MismatchedSystemsGiveTheShapes) {
  EXPECT_TRUE(refused([&] { solve(ctx_, a(3, 4), b(3, 1), c(4, 1)); }, {"solve", "3x4", "square"}));
  EXPECT_TRUE(refused([&] { solve(ctx_, a(3, 3), b(4, 1), c(4, 1)); }, {"3x3", "4x1"}));
  EXPECT_TRUE(refused([&] { solve(ctx_, a(3, 3), b(3, 1), c(3, 2)); }, {"3x1", "x is 3x2"}));
  EXPECT_TRUE(refused([&] { solve_in_place(ctx_, a(3, 3), b(4, 1)); }, {"solve_in_place", "4x1"}));
  EXPECT_TRUE(refused([&] { gesv(ctx_, a(3, 3), pivots_, b(4, 1)); }, {"gesv", "3x3", "4x1"}));
  EXPECT_TRUE(refused([&] { getri(ctx_, a(3, 4), pivots_); }, {"getri", "3x4", "square"}));
  EXPECT_TRUE(refused([&] { potrf(ctx_, a(3, 4)); }, {"potrf", "3x4", "square"}));
  EXPECT_TRUE(refused([&] { potrs(ctx_, a(3, 3), b(4, 1)); }, {"potrs", "3x3", "4x1"}));
  EXPECT_TRUE(refused([&] { trtrs(ctx_, a(3, 3), b(4, 1)); }, {"trtrs", "3x3", "4x1"}));
  EXPECT_TRUE(refused([&] { trtri(ctx_, a(3, 4)); }, {"trtri", "3x4", "square"}));
}

TEST_F(BadInput, PivotsMustMatchTheMatrix) {
  EXPECT_TRUE(
      refused([&] { getrf(ctx_, a(5, 4), pivots_); }, {"5x4", "4 pivots", "3 were passed"}));
  pivots_[1] = 0;
  EXPECT_TRUE(refused([&] { getrs(ctx_, a(3, 3), pivots_, b(3, 1)); }, {"pivots[1] is 0"}));
  pivots_[1] = 4;
  EXPECT_TRUE(refused([&] { getri(ctx_, a(3, 3), pivots_); }, {"pivots[1] is 4", "1 to 3"}));
}

TEST_F(BadInput, AShortLeadingDimensionIsNamed) {
  double* data = c(4, 5).data();
  EXPECT_TRUE(refused([&] { gemm(ctx_, 1, a(4, 2), b(2, 5), 0, col_major(data, 4, 5, 3)); },
                      {"c is 4x5", "column-major", "only 3"}));
  EXPECT_TRUE(refused([&] { gemm(ctx_, 1, row_major(data, 4, 5, 4), b(5, 2), 0, a(4, 2)); },
                      {"a is 4x5", "row-major", "only 4"}));
  EXPECT_TRUE(refused([&] { potrf(ctx_, col_major(data, 4, 4, -4)); }, {"only -4"}));
}

TEST_F(BadInput, ANullPointerIsRefusedUnlessTheMatrixIsEmpty) {
  double* null = nullptr;
  EXPECT_TRUE(refused([&] { gemm(ctx_, 1, a(3, 4), col_major(null, 4, 2), 0, c(3, 2)); },
                      {"b is 4x2", "null"}));
  EXPECT_TRUE(
      refused([&] { solve(ctx_, a(3, 3), b(3, 1), col_major(null, 3, 1)); }, {"x is 3x1", "null"}));
  gemm(ctx_, 1, col_major(null, 3, 0), col_major(null, 0, 2), 0, c(3, 2));
  EXPECT_EQ(norm(Dense::of(c(3, 2))), 0);
  solve(ctx_, col_major(null, 0, 0), col_major(null, 0, 2), col_major(null, 0, 2));
}

TEST_F(BadInput, NegativeAndOverflowingSizesAreNamed) {
  double* data = a(1, 1).data();
  constexpr Index huge = Index{1} << 40;
  constexpr Index largest = std::numeric_limits<Index>::max();
  EXPECT_TRUE(refused([&] { potrf(ctx_, col_major(data, -3, -3)); }, {"-3x-3", "negative"}));
  EXPECT_TRUE(refused([&] { potrf(ctx_, col_major(data, huge, huge)); },
                      {"1099511627776x1099511627776", "overflows"}));
  EXPECT_TRUE(refused([&] { trsm(ctx_, 1, col_major(data, 2, 2, largest), b(2, 2)); },
                      {"9223372036854775807", "overflows"}));
}

TEST_F(BadInput, AnOutputMayNotOverlapAnInput) {
  const MatrixView<double> shifted = first_.view().block(2, 2, 3, 3);
  EXPECT_TRUE(
      refused([&] { gemm(ctx_, 1, a(3, 3), b(3, 3), 0, a(3, 3)); }, {"c (3x3", "overlaps a"}));
  EXPECT_TRUE(refused([&] { gemm(ctx_, 1, b(3, 3), a(3, 3), 0, shifted); }, {"overlaps b"}));
  EXPECT_TRUE(refused([&] { syrk(ctx_, 1, shifted.transposed(), 0, a(3, 3)); }, {"overlaps a"}));
  EXPECT_TRUE(refused([&] { trsm(ctx_, 1, a(3, 3), shifted); }, {"overlaps a"}));
  EXPECT_TRUE(refused([&] { solve(ctx_, a(3, 3), b(3, 1), b(3, 1)); }, {"x (3x1", "overlaps b"}));
  EXPECT_TRUE(refused([&] { gesv(ctx_, a(3, 3), pivots_, shifted); }, {"overlaps"}));
  const std::span<const double> weights(c(3, 3).data(), 4);
  EXPECT_TRUE(refused([&] { gram(ctx_, a(4, 3), weights, c(3, 3)); }, {"overlaps weights"}));
}

TEST_F(BadInput, OverlapIsJudgedElementByElement) {
  Context host(
      {.mode = Mode::cpu, .profile = ctx_.options().profile, .calibrate = Calibrate::never});
  std::vector<double> memory(64);
  for (const Index input_ld : {2, 3, 5, 7}) {
    for (const Index output_ld : {3, 4, 7}) {
      for (Index offset = 0; offset < 36; ++offset) {
        const auto input = col_major(&memory[16], 2, 2, input_ld);
        const auto output = row_major(&memory[offset], 2, 3, output_ld);
        bool shares = false;
        for (Index i = 0; i < 24; ++i) {
          shares = shares || &input(i % 2, i / 2 % 2) == &output(i / 4 % 2, i / 8);
        }
        const auto call = [&] { gemm(host, 1, input, b(2, 3), 0, output); };
        EXPECT_EQ(static_cast<bool>(throws<InvalidArgument>(call, {"overlaps"})), shares)
            << input_ld << " " << output_ld << " " << offset;
      }
    }
  }
}

TEST_F(BadInput, InterleavedBlocksOfOneMatrixAreAccepted) {
  const MatrixView<double> whole = first_.view();
  const auto left = whole.block(4, 0, 5, 4);
  const auto top = whole.block(0, 4, 4, 5);
  const auto corner = whole.block(4, 4, 5, 5);
  const Dense expected = Dense::of(corner) + -1.0 * (Dense::of(left) * Dense::of(top));
  EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx_, -1, left, top, 1, corner)));
  EXPECT_TRUE(is_close<double>(Dense::of(corner), expected, 10));
}

TEST_F(BadInput, ConjugatedOutputsAreRefused) {
  TestMatrix<std::complex<float>> matrix(identity(3));
  EXPECT_TRUE(refused([&] { potrf(ctx_, matrix.view().adjoint()); }, {"conjugated"}));
}

TEST_F(BadInput, ABlockOutsideItsMatrixIsRefused) {
  EXPECT_TRUE(
      refused([&] { static_cast<void>(a(3, 4).block(1, 2, 2, 3)); }, {"2x3 at (1, 2)", "3x4"}));
  EXPECT_TRUE(refused([&] { static_cast<void>(a(3, 4).block(-1, 0, 1, 1)); }, {"(-1, 0)"}));
}

TEST_F(BadInput, FactorizationErrorsGiveTheIndexInTheirMessage) {
  const TestMatrix<double> ones(Dense(3, 3, 1));
  EXPECT_TRUE(throws<SingularMatrix>([&] { solve(ctx_, ones.view(), b(3, 1), c(3, 1)); },
                                     {"solve", "singular", "index 1"}));
  EXPECT_TRUE(throws<NotPositiveDefinite>(
      [&] { solve(ctx_, ones.view(), b(3, 1), c(3, 1), {Structure::positive_definite}); },
      {"solve", "not positive definite", "index 1"}));
}

TEST_F(BadInput, AContextThatWasMovedFromSaysSoUntilItIsAssignedTo) {
  Context taken = std::move(ctx_);
  const auto multiply = [&] { gemm(ctx_, 1, a(2, 2), b(2, 2), 0, c(2, 2)); };
  EXPECT_TRUE(throws<InvalidArgument>(multiply, {"moved from"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { static_cast<void>(ctx_.report()); }, {"moved from"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { ctx_.start_device(); }, {"moved from"}));
  ctx_ = std::move(taken);
  EXPECT_NO_THROW(multiply());
}

}  // namespace
}  // namespace breakeven::testing

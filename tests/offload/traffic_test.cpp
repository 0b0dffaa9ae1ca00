// What crosses the link, and what a call does with little memory.
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <breakeven/transfer.hpp>

#include <functional>

#include <sys/mman.h>

#include <algorithm>

namespace breakeven::testing::traffic {
namespace {

constexpr Index n = 45;
constexpr std::uint64_t matrix_bytes = n * n * sizeof(double);

struct Moved {
  std::uint64_t up = 0;
  std::uint64_t down = 0;
  std::uint64_t staged = 0;
};

Moved moved_by(Context& ctx, const std::function<Decision()>& call) {
  const auto totals = [&] {
    const TransferStatistics now = transfer_statistics(ctx);
    return Moved{now.uploads.staged_bytes + now.uploads.direct_bytes,
                 now.downloads.staged_bytes + now.downloads.direct_bytes,
                 now.uploads.staged_bytes + now.downloads.staged_bytes};
  };
  ctx.start_device();
  const Moved before = totals();
  EXPECT_TRUE(ran_on(Mode::gpu, call()));
  const Moved after = totals();
  return {after.up - before.up, after.down - before.down, after.staged - before.staged};
}

using Traffic = DeviceTest;

TEST_F(Traffic, GemmMovesEachOperandOnceAndNoOutputUpWhenBetaIsZero) {
  for (Context* ctx : {&tiny_context(), &forced_context()}) {
    for (const double beta : {0.0, 1.0}) {
      const Moved moved =
          moved_by(*ctx, [&] { return check_gemm(*ctx, {.m = n, .n = n, .k = n, .beta = beta}); });
      EXPECT_EQ(moved.up, (beta == 0 ? 2 : 3) * matrix_bytes);
      EXPECT_EQ(moved.down, matrix_bytes);
    }
  }
}

TEST_F(Traffic, AnOperandPassedTwiceIsUploadedOnce) {
  const TestMatrix<double> square(random_matrix<double>(n, n, 1));
  const TestMatrix<double> tall(random_matrix<double>(n, 19, 1));
  const auto a = square.view();
  const auto t = tall.view();
  for (Context* ctx : {&tiny_context(), &forced_context()}) {
    for (const auto& pair : {std::pair{a, a},
                             {a, a.transposed()},
                             {a.transposed(), a},
                             {a.transposed(), a.transposed()},
                             {t, t.transposed()},
                             {t.transposed(), t}}) {
      const Dense left = Dense::of(pair.first);
      const Dense right = Dense::of(pair.second);
      for (const Layout layout : output_layouts) {
        TestMatrix<double> c(Dense(left.rows(), right.cols()), layout);
        const Moved moved =
            moved_by(*ctx, [&] { return gemm(*ctx, 1, pair.first, pair.second, 0, c.view()); });
        EXPECT_EQ(moved.up, left.rows() * left.cols() * sizeof(double));
        EXPECT_TRUE(c.holds(left * right, norm(left) * norm(right)));
      }
    }
  }
}

TEST_F(Traffic, LittleMoreThanOneTriangleIsMoved) {
  Context& ctx = tiny_context();
  const Moved factored = moved_by(ctx, [&] { return check_potrf(ctx, {.n = n}); });
  EXPECT_LT(factored.up, 0.7 * matrix_bytes);
  EXPECT_LT(factored.down, 0.7 * matrix_bytes);
  const Moved updated = moved_by(ctx, [&] { return check_syrk(ctx, {.n = n, .k = n, .beta = 0}); });
  EXPECT_EQ(updated.up, matrix_bytes);
  EXPECT_LT(updated.down, 0.7 * matrix_bytes);
}

TEST_F(Traffic, SolveDoesNotDownloadTheFactors) {
  Context& ctx = tiny_context();
  EXPECT_LT(moved_by(ctx, [&] { return check_solve(ctx, {.n = n, .k = 1}); }).down,
            matrix_bytes / 10);
}

PinnedBuffer<double> pinned_copy(Context& ctx, const Dense& values) {
  PinnedBuffer<double> buffer(ctx, values.rows(), values.cols());
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {
      buffer.view()(i, j) = values(i, j).real();
    }
  }
  return buffer;
}

TEST_F(Traffic, PinnedOperandsSkipStaging) {
  const Dense a0 = random_matrix<double>(n, n, 1);
  const Dense b0 = random_matrix<double>(n, n, 2);
  for (Context* ctx : {&tiny_context(), &forced_context()}) {
    const auto a = pinned_copy(*ctx, a0);
    const auto b = pinned_copy(*ctx, b0);
    const auto c = pinned_copy(*ctx, b0);
    const Moved moved =
        moved_by(*ctx, [&] { return gemm(*ctx, 1, a.view(), b.view().transposed(), 0, c.view()); });
    EXPECT_EQ(moved.staged, 0U);
    EXPECT_TRUE(is_close<double>(Dense::of(c.view()), a0 * transposed(b0), norm(a0) * norm(b0)));
  }
}

TEST_F(Traffic, PinnedOperandsThatAreOverwrittenOrTriangularAreRight) {
  Context& ctx = tiny_context();
  const Dense a0 = positive_definite_matrix<double>(n, 1);
  const Dense b0 = random_matrix<double>(n, n, 2);
  const auto a = pinned_copy(ctx, a0);
  const auto b = pinned_copy(ctx, b0);
  const auto c = pinned_copy(ctx, b0);
  EXPECT_TRUE(ran_on(Mode::gpu, symm(ctx, 1, a.view(), b.view(), 2, c.view())));
  const Dense sum = a0 * b0 + 2.0 * b0;
  EXPECT_TRUE(is_close<double>(Dense::of(c.view()), sum, norm(a0) * norm(b0)));

  EXPECT_TRUE(ran_on(Mode::gpu, syrk(ctx, 1, b.view(), 0, c.view())));
  const Dense square = b0 * transposed(b0);
  const Dense merged =
      Dense::generate(n, n, [&](Index i, Index j) { return i >= j ? square(i, j) : sum(i, j); });
  EXPECT_TRUE(is_close<double>(Dense::of(c.view()), merged, norm(a0) * norm(b0)));

  EXPECT_TRUE(ran_on(Mode::gpu, posv(ctx, a.view(), b.view())));
  EXPECT_TRUE(solves<double>(a0, Dense::of(b.view()), b0));
}

TEST_F(Traffic, ProductsLargerThanTheBudgetStillRunOnTheDevice) {
  Options options = forced_options();
  options.device_memory = {.bytes = std::size_t{1} << 20};
  Context ctx(options);
  // Each of these has more than 1 MiB of operands.
  const Case wide{.type = Type::z, .m = 250, .n = 261, .k = 37};
  const Case deep{.type = Type::z, .m = 23, .n = 31, .k = 2500};
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, wide)));
  for (const Check check : {check_gemm, check_herk, check_gram}) {
    EXPECT_TRUE(ran_on(Mode::gpu, check(ctx, deep)));
  }
  EXPECT_LE(transfer_statistics(ctx).device.peak_bytes, options.device_memory.bytes);

  // These need their whole square matrix on the device at once.
  for (const Check check : {check_potri, check_gram}) {
    const Decision decision = check(ctx, {.type = Type::z, .n = 270, .k = 1});
    EXPECT_EQ(decision.side, Side::cpu);
    EXPECT_EQ(decision.reason, Reason::too_large);
  }
}

TEST_F(Traffic, AnOutputWhosePagesAreFreshIsWrittenInFull) {
  constexpr Index order = 1100;
  const std::vector<double> column(order, 3);
  const std::size_t bytes = order * order * sizeof(double);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  const auto a = col_major(column.data(), order, 1);
  const auto c = col_major(static_cast<double*>(pages), order, order);
  EXPECT_TRUE(ran_on(Mode::gpu, gemm(forced_context(), 1, a, a.transposed(), 0, c)));
  EXPECT_EQ(std::count(c.data(), c.data() + order * order, 9.0), order * order);
  munmap(pages, bytes);
}

}  // namespace
}  // namespace breakeven::testing::traffic

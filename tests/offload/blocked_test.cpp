// Calls whose square matrix is several times the device's budget.
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <breakeven/transfer.hpp>

namespace breakeven::testing {
namespace {

constexpr std::size_t budget_bytes = std::size_t{64} << 10;

Options small_budget() {
  Options options = forced_options();
  options.device_memory = {.bytes = budget_bytes};
  return options;
}

class Blocked : public DeviceTest {
 protected:
  static void expect_right(Check check, const Cases& cases) {
    for (const Case& given : cases) {
      SCOPED_TRACE(given);
      ASSERT_TRUE(ran_on(Mode::gpu, check(context(), given)));
    }
    EXPECT_LE(transfer_statistics(context()).device.peak_bytes, budget_bytes);
  }

  static Context& context() {
    static auto* const ctx = new Context(small_budget());
    return *ctx;
  }
};

const Cases sided = Cases({.type = Type::z, .m = 71, .n = 67}).each_side().each_triangle();
const Cases square = Cases({.type = Type::z, .n = 75, .k = 3}).each_triangle();

TEST_F(Blocked, RankUpdatesAreCutAlongTheirDiagonal) {
  for (const Check check : {check_syrk, check_herk, check_syr2k, check_her2k}) {
    expect_right(check, square.each_order(&Case::a));
  }
}

TEST_F(Blocked, SymmetricProductsReadEachBlockFromItsStoredTriangle) {
  expect_right(check_symm, sided);
  expect_right(check_hemm, sided);
}

TEST_F(Blocked, TriangularRoutinesKeepTheOrderOfTheirDependencies) {
  const Cases cases = sided.each(&Case::a, {by_columns, {Order::row_major, true}});
  expect_right(check_trmm, cases);
  expect_right(check_trsm, cases);
}

TEST_F(Blocked, LuPivotsAcrossItsBlocks) {
  expect_right(check_getrf,
               Cases({.type = Type::z}).each(&Case::m, {61, 90}).each(&Case::n, {70, 90}));
  expect_right(check_gesv, square);
  expect_right(check_getrs, square.each(&Case::transpose, {Transpose::none, Transpose::adjoint}));
  expect_right(check_solve, square.each_order(&Case::a));
}

TEST_F(Blocked, CholeskyAndTriangularSolvesTouchOneTriangle) {
  const Cases cases = square.each(&Case::structure, {Structure::positive_definite});
  for (const Check check :
       {check_potrf, check_potrs, check_posv, check_trtrs, check_solve_in_place}) {
    expect_right(check, cases);
  }
}

TEST_F(Blocked, TheHostTurnsOperandsThatTheDeviceHasNoRoomTo) {
  // At order 50 a plain matrix fits whole, but not twice.
  const Cases cases = Cases({.type = Type::z, .k = 3, .a = by_rows, .b = by_rows, .c = by_rows})
                          .each(&Case::n, {50, 75});
  for (const Check check : {check_gesv, check_getrs, check_solve, check_solve_in_place}) {
    expect_right(check, cases);
  }
  expect_right(check_symm, sided.each(&Case::b, {by_rows}));
  const Layout resident{.home = Home::resident, .context = &context()};
  expect_right(check_gemm, Cases({.type = Type::z,
                                  .m = 70,
                                  .n = 2,
                                  .k = 70,
                                  .a = {Order::col_major, true},
                                  .b = resident}));
}

TEST_F(Blocked, AFailureInALateBlockIsTheHostsToReport) {
  constexpr Index n = 150;
  std::vector<double> a(n * n);
  for (Index i = 0; i < n; ++i) {
    a[i + i * n] = i == 140 ? -1 : 4;
  }
  std::vector<double> on_host = a;
  for (const auto& [matrix, mode] : {std::pair{&a, Mode::gpu}, std::pair{&on_host, Mode::cpu}}) {
    try {
      potrf(context(), col_major(matrix->data(), n, n), {.mode = mode});
      ADD_FAILURE() << "it was factored";
    } catch (const NotPositiveDefinite& error) {
      EXPECT_EQ(error.index(), 140);
    }
  }
  EXPECT_EQ(a, on_host);
}

TEST_F(Blocked, AnInverseStaysOnTheHost) {
  const Decision decision = check_getri(context(), {.type = Type::z, .n = 75});
  EXPECT_EQ(decision.side, Side::cpu);
  EXPECT_EQ(decision.reason, Reason::too_large);
}

}  // namespace
}  // namespace breakeven::testing

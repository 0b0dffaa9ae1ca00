// Fails each call into the device in turn. Whichever it is, the result must be right, which for a
// routine that overwrites its input means that nothing was applied twice.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"

#include <map>

namespace breakeven::testing {
namespace {

struct Pipeline {
  const char* name;
  Check check;
  Case given;
  /// Whether the result reaches the caller in parts, so that a failure can fall between them.
  bool splits = true;
  /// Slow kernels give an LU's finished rows the time to come early.
  double seconds_per_flop = 0;
};

std::ostream& operator<<(std::ostream& out, const Pipeline& pipeline) {
  return out << pipeline.name;
}

constexpr Triangle lower = Triangle::lower;
constexpr Triangle upper = Triangle::upper;

/// Two tiles each way, and a few chunks in a full tile.
constexpr Case small(Triangle triangle = lower, From from = From::left, Layout a = by_columns) {
  return {.type = Type::z, .m = 7, .n = 6, .k = 5, .a = a, .triangle = triangle, .from = from};
}

constexpr Case cholesky(Triangle triangle) {
  Case given = small(triangle);
  given.structure = Structure::positive_definite;
  return given;
}

constexpr Case all_by_rows{
    .type = Type::z, .m = 7, .n = 6, .k = 5, .a = by_rows, .b = by_rows, .c = by_rows};

constexpr std::array pipelines{
    Pipeline{"Gemm", check_gemm, small()},
    Pipeline{"GemmOverwriting", check_gemm, {.m = 9, .n = 6, .k = 3, .beta = 0}},
    Pipeline{"SyrkLower", check_syrk, small(lower)},
    Pipeline{"HerkUpper", check_herk, small(upper)},
    Pipeline{"Syr2kUpper", check_syr2k, small(upper)},
    Pipeline{"Her2kLower", check_her2k, small(lower)},
    Pipeline{"SymmLeft", check_symm, small(lower, From::left)},
    Pipeline{"HemmRightLower", check_hemm, small(lower, From::right)},
    Pipeline{"HemmRightUpper", check_hemm, small(upper, From::right)},
    Pipeline{"TrmmLeftLower", check_trmm, small(lower, From::left)},
    Pipeline{"TrmmLeftUpper", check_trmm, small(upper, From::left)},
    Pipeline{"TrmmRightLower", check_trmm, small(lower, From::right)},
    Pipeline{"TrmmRightUpper", check_trmm, small(upper, From::right)},
    Pipeline{"TrmmRightTransposed", check_trmm, small(upper, From::right, by_rows)},
    Pipeline{"TrsmLeftLower", check_trsm, small(lower, From::left)},
    Pipeline{"TrsmLeftUpper", check_trsm, small(upper, From::left)},
    Pipeline{"TrsmRightLower", check_trsm, small(lower, From::right)},
    Pipeline{"TrsmRightUpper", check_trsm, small(upper, From::right)},
    Pipeline{"TrsmRightAdjoint", check_trsm, small(lower, From::right, {Order::row_major, true})},
    Pipeline{"Gram", check_gram, small()},
    Pipeline{"GramUpper", check_gram_triangle, small(upper)},
    Pipeline{"GetrfTall", check_getrf, {.type = Type::z, .m = 9, .n = 5}},
    Pipeline{"GetrfWithEarlyRows", check_getrf, {.type = Type::z, .m = 9, .n = 5}, true, 4e-6},
    // The rows that do not come early must still fill several chunks.
    Pipeline{"GetrfWide", check_getrf, {.type = Type::z, .m = 7, .n = 11}},
    Pipeline{"Gesv", check_gesv, small()},
    Pipeline{"Getrs", check_getrs, small()},
    Pipeline{"PosvLower", check_posv, small(lower)},
    Pipeline{"PosvUpper", check_posv, small(upper)},
    Pipeline{"Trtrs", check_trtrs, small(upper, From::left, by_rows)},
    Pipeline{"Getri", check_getri, small(), false},
    Pipeline{"Potri", check_potri, small(upper), false},
    Pipeline{"SolveByLu", check_solve, small()},
    Pipeline{"SolveByCholesky", check_solve, cholesky(upper)},
    Pipeline{"SolveInPlaceByLu", check_solve_in_place, small()},
    Pipeline{"SolveInPlaceByCholesky", check_solve_in_place, cholesky(lower)},
    Pipeline{"Gemv", check_gemv, small(), false},
    Pipeline{"Trsv", check_trsv, small(), false},
    Pipeline{"GemmBatched", check_gemm_batched, {.m = 2, .n = 2, .k = 1, .padded = false}},
    Pipeline{"SolveBatched", check_solve_batched, {.n = 2, .k = 1}, false},
    Pipeline{"Qr", check_qr, small(), false},
    Pipeline{"LeastSquares", check_least_squares, small(), false},
    Pipeline{"MinimumNorm", check_minimum_norm, {.m = 4, .n = 3, .k = 1}, false},
    Pipeline{"Eigh", check_eigh, small(upper), false},
    Pipeline{"Svd", check_svd, {.m = 3, .n = 4}, false},
    // Operands that are turned on the device.
    Pipeline{"TurnedGemm", check_gemm, small(lower, From::left, {Order::col_major, true}), false},
    Pipeline{"TurnedGram", check_gram_triangle, small(upper, From::left, by_rows), false},
    Pipeline{"TurnedGesv", check_gesv, small(lower, From::left, by_rows), false},
    Pipeline{"TurnedGetrs", check_getrs, all_by_rows, false},
    Pipeline{"TurnedSolve", check_solve, small(lower, From::left, by_rows), false},
    Pipeline{"TurnedSolveInPlace", check_solve_in_place, all_by_rows, false},
    Pipeline{"StridedPosv", check_posv, small(upper, From::left, {.step = 2}), false},
    Pipeline{"TurnedQr", check_qr, all_by_rows, false},
    Pipeline{"TurnedLeastSquares", check_least_squares, all_by_rows, false},
    Pipeline{"TurnedEigh", check_eigh, all_by_rows, false},
};

using BlockedRecovery = SimulatorTest;

// These make many device calls, so the sweep takes a sample of them.
TEST_F(BlockedRecovery, ALostDeviceLeavesTheRemainingBlocksToTheHost) {
  Options options = forced_options();
  options.device_memory = {.bytes = std::size_t{64} << 10};
  options.pinned_memory = {.bytes = std::size_t{256} << 10};
  for (const Check check : {check_trsm, check_herk, check_gesv, check_posv}) {
    for (std::int64_t skipped = 5; skipped < 100; skipped += 23) {
      Context ctx(options);
      ASSERT_TRUE(ctx.start_device());
      fail_after(skipped, true);
      const Decision decision = check(ctx, {.type = Type::z, .m = 71, .n = 67, .k = 3});
      EXPECT_EQ(decision.redone(), dials().fail_at.exchange(-1) < dials().calls) << decision;
    }
  }
}

class Recovery : public SimulatorTest, public ::testing::WithParamInterface<Pipeline> {
 protected:
  static Options options() {
    Options options = forced_options();
    options.tile = 4;
    options.chunk = 128;
    // The simulator poisons what it allocates, and a sweep starts it hundreds of times.
    options.pinned_memory = {.bytes = std::size_t{256} << 10};
    return options;
  }

  /// Fails ever later calls until a run gets through, and counts how the others end.
  static void sweep_once(bool for_good, std::map<Side, int>& outcomes) {
    const Pipeline& pipeline = GetParam();
    std::optional<Context> ctx;
    for (std::int64_t skipped = 0; !HasFailure(); ++skipped) {
      SCOPED_TRACE(::testing::Message() << "device call " << skipped << " fails");
      if (!ctx || !ctx->start_device()) {
        ctx.emplace(options());
        ASSERT_TRUE(ctx->start_device());
      }
      fail_after(skipped, for_good);
      dials().seconds_per_flop[0] = pipeline.seconds_per_flop;
      const Decision decision = pipeline.check(*ctx, pipeline.given);
      dials().seconds_per_flop[0] = 0;  // Or the next start's warm-up would take long.
      const bool failed = dials().fail_at.exchange(-1) < dials().calls;
      if (!failed) {
        EXPECT_TRUE(ran_on(Mode::gpu, decision));
        break;
      }
      ++outcomes[decision.side];
      EXPECT_EQ(decision.redone(), decision.side != Side::gpu) << decision;
      if (decision.redone()) {
        EXPECT_NE(decision.redo_message.find("simulated"), std::string::npos) << decision;
      }
      if (for_good) {
        ctx.reset();
      }
    }
  }

  static void sweep(bool for_good) {
    const Pipeline& pipeline = GetParam();
    std::map<Side, int> outcomes;
    // An LU that gives up its early download makes fewer calls. Such a run can get through before
    // any failure has reached the last download of a longer one.
    const int most_passes = pipeline.splits ? 8 : 1;
    for (int pass = 0; pass < most_passes && outcomes[Side::split] == 0; ++pass) {
      sweep_once(for_good, outcomes);
    }
    EXPECT_GT(outcomes[Side::cpu], 0);
    EXPECT_EQ(outcomes[Side::split] > 0, pipeline.splits);
  }
};

INSTANTIATE_TEST_SUITE_P(, Recovery, ::testing::ValuesIn(pipelines),
                         ::testing::PrintToStringParamName());

TEST_P(Recovery, TheHostFinishesAfterAnyOneCallFails) { sweep(false); }

TEST_P(Recovery, TheHostFinishesWheneverTheDeviceIsLost) { sweep(true); }

}  // namespace
}  // namespace breakeven::testing

// Random calls under random budgets, delays and faults. BREAKEVEN_TEST_SEEDS sets how many.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"

#include <breakeven/transfer.hpp>

#include <random>

namespace breakeven::testing {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  Index from(Index least, Index most) {
    return least + static_cast<Index>(bits_() % static_cast<std::uint64_t>(most - least + 1));
  }

  template <class T>
  T among(std::initializer_list<T> values) {
    return values.begin()[from(0, std::ssize(values) - 1)];
  }

 private:
  std::mt19937_64 bits_;
};

Options random_options(Dice& dice) {
  Options options = forced_options();
  options.device_memory = {.bytes = dice.among<std::size_t>({24, 40, 64, 200, 4096}) << 10};
  options.pinned_memory = {.bytes = dice.among<std::size_t>({256, 300, 1024}) << 10};
  options.threads = static_cast<int>(dice.from(1, 4));
  options.tile = dice.among<Index>({0, 3, 8, 13});
  options.chunk = dice.among<std::size_t>({0, 200, 1024});
  options.devices = dice.among<std::vector<int>>({{0}, {0}, {0, 0}});
  return options;
}

Case random_case(Dice& dice) {
  const auto size = [&] { return dice.from(1, dice.among<Index>({3, 12, 30})); };
  const auto layout = [&] {
    return Layout{.order = dice.among({Order::col_major, Order::row_major}),
                  .home = dice.among({Home::plain, Home::plain, Home::written_through}),
                  .padding = dice.among<Index>({0, 1, 5, 64})};
  };
  return {.type = dice.among({Type::s, Type::d, Type::c, Type::z}),
          .m = size(),
          .n = size(),
          .k = size(),
          .beta = dice.among<Number>({0, 1, {-0.75, 0.25}}),
          .a = layout(),
          .b = layout(),
          .c = layout(),
          .triangle = dice.among({Triangle::lower, Triangle::upper}),
          .from = dice.among({From::left, From::right}),
          .diagonal = dice.among({Diagonal::stored, Diagonal::unit}),
          .transpose = dice.among({Transpose::none, Transpose::transpose, Transpose::adjoint}),
          .structure = dice.among({Structure::general, Structure::positive_definite}),
          .full = dice.among({false, true}),
          .split = dice.among({false, true})};
}

void plan_trouble(Dice& dice) {
  dials().longest_delay_us = dice.among({0, 0, 30});
  dials().device_bytes_available =
      dice.among<std::size_t>({SIZE_MAX, SIZE_MAX, dials().device_bytes + dice.from(0, 40000)});
  if (dice.among({false, true, true})) {
    const Index skipped = dice.from(0, dice.among<Index>({20, 80, 400}));
    fail_after(skipped, dice.among({false, false, true}));
  }
}

std::uint64_t seed_count() {
  const char* text = std::getenv("BREAKEVEN_TEST_SEEDS");
  return text != nullptr ? std::stoull(text) : 150;
}

using Property = SimulatorTest;

TEST_F(Property, EveryResultIsRightAndNoBudgetIsExceeded) {
  const std::initializer_list<Check> checks{
      check_gemm,           check_gemv,  check_symm,           check_hemm,
      check_syrk,           check_herk,  check_syr2k,          check_her2k,
      check_trmm,           check_trsm,  check_gram,           check_solve,
      check_solve_in_place, check_gesv,  check_getrf,          check_getrs,
      check_getri,          check_posv,  check_potrf,          check_potrs,
      check_potri,          check_trtrs, check_gram_triangle,  check_least_squares,
      check_minimum_norm,   check_qr,    check_eigh,           check_gemm_batched,
      check_solve_batched,  check_svd,   check_invert_batched, check_cholesky_batched,
      check_eigh_batched};
  std::map<Side, int> sides;
  for (std::uint64_t seed = 0; seed < seed_count() && !HasFailure(); ++seed) {
    Dice dice(seed);
    const Options options = random_options(dice);
    Context ctx(options);
    ASSERT_TRUE(ctx.start_device());
    // Later calls meet whatever the earlier ones left.
    for (int call = 0; call < 3; ++call) {
      const Case given = random_case(dice);
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", call " << call << ": " << given);
      plan_trouble(dice);
      ++sides[dice.among(checks)(ctx, given).side];
      reset_dials();
    }
    const TransferStatistics used = transfer_statistics(ctx);
    EXPECT_LE(used.device.peak_bytes, options.device_memory.bytes) << "seed " << seed;
    EXPECT_LE(used.pinned.peak_bytes, options.pinned_memory.bytes) << "seed " << seed;
  }
  EXPECT_EQ(sides.size(), 3U);
}

}  // namespace
}  // namespace breakeven::testing

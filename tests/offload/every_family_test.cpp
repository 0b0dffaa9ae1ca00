// Fails each device call in turn for every family in the table of routines, so also for the forms
// that only the drop-in makes, which overwrite their input as LAPACK does.
#include "api/context_access.hpp"
#include "calibration/problem.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {
namespace {

using calibration::Problem;

/// Whether every operand that the call writes, eigenvectors included, is that of `other`.
bool has_outputs_of(const Problem& problem, const Problem& other) {
  const Accesses access = accesses(problem.call());
  bool is_same = problem.agrees_with(other);
  with_scalar(problem.call().scalar, [&]<class T>(T /*type*/) {
    for (const Slot slot : matrices) {
      const Storage mine = problem.call()[slot];
      const Storage theirs = other.call()[slot];
      for (Index col = 0; access[slot].written && col < access[slot].cols; ++col) {
        const Range rows = rows_in(access[slot].part, access[slot].rows, col);
        for (Index e = col * mine.ld + rows.begin; e < col * mine.ld + rows.end; ++e) {
          is_same = is_same && std::abs(mine.as<T>()[e] - theirs.as<T>()[e]) < 1e-10;
        }
      }
    }
  });
  return is_same;
}

engine::Outcome run_on(Mode mode, Context& ctx, const Problem& problem) {
  return detail::ContextAccess::router(ctx).run(problem.call(), {.mode = mode});
}

class EveryFamily : public SimulatorTest, public ::testing::WithParamInterface<std::string> {
 protected:
  static void sweep(bool for_good) {
    Options options = forced_options();
    options.tile = 2;
    options.chunk = 64;
    options.pinned_memory = {.bytes = std::size_t{256} << 10};
    const Family family = find_family(GetParam());
    // Three tiles each way reuse the rings of buffers. Two are quicker.
    Call shape = square_call(family, is_complex(family.scalar) ? 3 : 5);
    shape.batch = std::min<Index>(shape.batch, 2);
    std::optional<Context> ctx(options);
    const Problem from_host(shape, 1);
    const Problem from_device(shape, 1);
    ASSERT_EQ(run_on(Mode::cpu, *ctx, from_host).info, 0);
    ASSERT_TRUE(ran_on(Mode::gpu, run_on(Mode::gpu, *ctx, from_device).decision));
    ASSERT_TRUE(from_device.agrees_with(from_host));

    // An iteration repeats a few steps through thousands of device calls, so those are sampled.
    const auto stride = [&](std::int64_t skipped) {
      return is_iterated(shape) ? 1 + skipped / 2 : 1;
    };
    int redone = 0;
    for (std::int64_t skipped = 0, left = -1; left < 0 && !HasFailure();
         skipped += stride(skipped)) {
      if (for_good || !ctx->start_device()) {
        ASSERT_TRUE(ctx.emplace(options).start_device());
      }
      const Problem problem(shape, 1);
      fail_after(skipped, for_good);
      const engine::Outcome outcome = run_on(Mode::gpu, *ctx, problem);
      const Decision& decision = outcome.decision;
      left = dials().fail_at.exchange(-1) - dials().calls;
      redone += decision.redone() ? 1 : 0;
      EXPECT_TRUE(outcome.info == 0 &&
                  has_outputs_of(problem, decision.side == Side::gpu ? from_device : from_host))
          << "device call " << skipped << " fails: " << decision;
    }
    EXPECT_GT(redone, 0);
  }
};

auto families_in(std::initializer_list<ScalarType> types) {
  std::vector<std::string> names;
  for (const Family family : all_families()) {
    // Only R has the host's side of LINPACK's, and its own test loses the device.
    if (std::ranges::count(types, family.scalar) > 0 &&
        !describe(family.routine).has(Trait::linpack)) {
      names.push_back(family.name());
    }
  }
  return ::testing::ValuesIn(names);
}

INSTANTIATE_TEST_SUITE_P(, EveryFamily, families_in({ScalarType::d, ScalarType::z}),
                         [](const auto& instance) { return instance.param; });

TEST_P(EveryFamily, IsRightAfterAnyOneCallFails) { sweep(false); }

// This starts a device for each call that fails, so it takes one type.
using EveryComplexFamily = EveryFamily;

INSTANTIATE_TEST_SUITE_P(, EveryComplexFamily, families_in({ScalarType::z}),
                         [](const auto& instance) { return instance.param; });

TEST_P(EveryComplexFamily, IsRightWheneverTheDeviceIsLost) { sweep(true); }

using FlawedEigensolver = SimulatorTest;

TEST_F(FlawedEigensolver, LeavesABatchToTheHost) {
  Context ctx(forced_options());
  const Problem problem(square_call({Routine::syevd_batch}, 3), 1);
  dials().eigensolver_flaw = Flaw::inaccurate;
  EXPECT_EQ(run_on(Mode::gpu, ctx, problem).decision.redo, Redo::inaccurate_result);
}

}  // namespace
}  // namespace breakeven::testing

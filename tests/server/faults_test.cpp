// The server fails at each of its calls into the device in turn. Whichever it is, the result must
// be right, and the next call must reach a device again.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/server/own_server.hpp"

namespace breakeven::testing {
namespace {

/// A sanitized server takes ten times as long to start.
#ifdef BREAKEVEN_SANITIZED
constexpr std::int64_t thinning = 11;
#else
constexpr std::int64_t thinning = 1;
#endif

struct Subject {
  const char* name;
  Check check;
  Case given;
};

std::ostream& operator<<(std::ostream& out, const Subject& subject) { return out << subject.name; }

constexpr Case small{.type = Type::z, .m = 7, .n = 6, .k = 5};

/// One of each pipeline, all of which overwrite what they read.
constexpr std::array subjects{Subject{"Gemm", check_gemm, small},
                              Subject{"Trsm", check_trsm, small},
                              Subject{"Gesv", check_gesv, small},
                              Subject{"Gemv", check_gemv, small},
                              Subject{"Eigh", check_eigh, small},
                              Subject{"SolveBatched", check_solve_batched, {.n = 2, .k = 1}}};

class ServerFaults : public ServerTest, public ::testing::WithParamInterface<Subject> {
 protected:
  /// Returns how many calls were redone. The first and last steps need no redo, so a sample that
  /// has only those is followed by the next.
  int sweep(std::int64_t stride) {
    int redone = 0;
    for (std::int64_t offset = 0; offset < stride && redone == 0; ++offset) {
      redone = sweep_from(2 + offset, stride);
    }
    return redone;
  }

 private:
  int sweep_from(std::int64_t first, std::int64_t stride) {
    Simulation& dials = servers_dials();
    Options options = served_options();
    options.tile = 4;
    options.chunk = 128;
    const Subject& subject = GetParam();
    int redone = 0;
    for (std::int64_t skipped = first; !HasFailure(); skipped += stride) {
      SCOPED_TRACE(::testing::Message() << "device call " << skipped << " fails");
      Context ctx(options);
      EXPECT_TRUE(ctx.start_device());
      dials.fail_at = dials.calls + skipped;
      const Decision decision = subject.check(ctx, subject.given);
      if (dials.fail_at.exchange(-1) >= dials.calls) {
        EXPECT_TRUE(ran_on(Mode::gpu, decision));
        break;
      }
      EXPECT_EQ(decision.redone(), decision.side != Side::gpu) << decision;
      redone += decision.redone() ? 1 : 0;
      // A server may fail just after it has given its last answer.
      const Decision next = subject.check(ctx, subject.given);
      EXPECT_TRUE(ran_on(Mode::gpu, decision.redone() || !next.redone()
                                        ? next
                                        : subject.check(ctx, subject.given)));
    }
    return redone;
  }
};

INSTANTIATE_TEST_SUITE_P(, ServerFaults, ::testing::ValuesIn(subjects),
                         ::testing::PrintToStringParamName());

TEST_P(ServerFaults, OneCallFails) { EXPECT_GT(sweep(thinning), 0); }

TEST_P(ServerFaults, TheContextIsLost) {
  servers_dials().fail_for_good = true;
  EXPECT_GT(sweep(3 * thinning), 0);
}

TEST_P(ServerFaults, ItIsKilled) {
  servers_dials().fail_by_signal = SIGKILL;
  EXPECT_GT(sweep(thinning), 0);
}

// Each takes a quarter of a second to be noticed. BREAKEVEN_TEST_EVERY_STOP=1 tries every step.
TEST_P(ServerFaults, ItIsStopped) {
  servers_dials().fail_by_signal = SIGSTOP;
  EXPECT_GT(sweep(variable_is("BREAKEVEN_TEST_EVERY_STOP", "1") ? 1 : 29 * thinning), 0);
}

}  // namespace
}  // namespace breakeven::testing

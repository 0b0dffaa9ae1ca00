// fork() and exit(). Each test runs in a child, so that this process never starts a device.
#include "tests/api/fast_device.hpp"
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

#include <breakeven/transfer.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <functional>
#include <thread>

namespace breakeven::testing {
namespace {

pid_t start_child(const std::function<void()>& body) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);  // A hang must not outlive the test.
    body();
    static_cast<void>(std::fflush(nullptr));
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  return child;
}

/// The child's exit code, which is 1 if an expectation failed, or the negated signal that ended it.
int end_of(pid_t child) {
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int in_child(const std::function<void()>& body) { return end_of(start_child(body)); }

/// With no profile folder of its own, which a child's exit would remove.
Options options() {
  return {.mode = Mode::gpu,
          .backend = BREAKEVEN_SIMULATED_BACKEND,
          .calibrate = Calibrate::never,
          .tile = 8,
          .chunk = 512};
}

void expect_calls_on(Mode side, Context& ctx) {
  EXPECT_TRUE(ran_on(side, check_gemm(ctx, {})));
  EXPECT_TRUE(ran_on(side, check_gesv(ctx, {})));
}

/// Never destroyed, as calls are made on it while the process exits.
Context& lasting_context() {
  static auto* const context = new Context(options());
  return *context;
}

/// Starts a thread that makes calls without pause, and returns once it has made one.
///
/// It goes on through the library's and the back end's exit handlers, and is stopped by the last
/// handler of all: OpenBLAS unloads after that, and then crashes any caller.
void keep_busy(void (*call)() = [] { check_syrk(lasting_context(), {}); }) {
  static std::atomic<bool> stop{false};
  static std::atomic<bool> running{false};
  static std::thread* caller = nullptr;
  ASSERT_EQ(std::atexit([] {
              stop = true;
              caller->join();
            }),
            0);
  caller = new std::thread([call] {
    for (; !stop; running = true) {
      call();
    }
  });
  while (!running) {
    std::this_thread::yield();
  }
}

Resident<double>& lasting_matrix() {
  static auto* const matrix = new Resident<double>(20, 20);
  return *matrix;
}

/// Leaves 20 in each element, by way of a copy that only the device has.
void rewrite_lasting_matrix() {
  const TestMatrix<double> ones(Dense(20, 20, 1));
  gemm(lasting_context(), 1, ones.view(), ones.view(), 0, lasting_matrix());
}

#ifndef BREAKEVEN_SANITIZED
TEST(AddressLimit, LeavesAsynchronousCallsWorkingOnTheCpu) {
  const auto program = [] {
    Context ctx(options());
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit{pages * getpagesize() + (rlim_t{800} << 20), RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
    const TestMatrix<double> ones(Dense(4, 4, 1));
    TestMatrix<double> product(Dense(4, 4));
    EXPECT_TRUE(
        ran_on(Mode::cpu, gemm_async(ctx, 1, ones.view(), ones.view(), 0, product.view()).get()));
    EXPECT_EQ(product.values()(3, 3), Number(4));
  };
  EXPECT_EQ(in_child(program), 0);
}
#endif

TEST(Fork, BeforeTheDeviceStartsTheChildMayUseIt) {
  Context ctx(options());
  check_gemm(ctx, {.mode = Mode::cpu});
  EXPECT_EQ(in_child([&] { expect_calls_on(Mode::gpu, ctx); }), 0);
}

TEST(Fork, AfterTheDeviceStartsTheChildUsesTheHost) {
  const auto parent = [] {
    std::optional<Context> ctx(options());
    std::optional<PinnedBuffer<double>> buffer(std::in_place, *ctx, 100);
    expect_calls_on(Mode::gpu, *ctx);
    const auto child = [&] {
      expect_calls_on(Mode::cpu, *ctx);
      EXPECT_TRUE(mentions(text_of(ctx->report()), {"forked"}));
      buffer.reset();
      ctx.emplace(options());
      expect_calls_on(Mode::cpu, *ctx);
    };
    EXPECT_EQ(in_child(child), 0);
    expect_calls_on(Mode::gpu, *ctx);
  };
  EXPECT_EQ(in_child(parent), 0);
}

// A sanitizer's own allocator may be left locked in such a child.
#ifndef BREAKEVEN_SANITIZED
TEST(Fork, DuringAnotherThreadsCallTheChildDoesNotHang) {
  const auto parent = [] {
    keep_busy();
    for (int round = 0; round < 20 && !HasFailure(); ++round) {
      EXPECT_EQ(in_child([] { expect_calls_on(Mode::cpu, lasting_context()); }), 0);
    }
  };
  EXPECT_EQ(in_child(parent), 0);
}

TEST(Fork, AResidentMatrixThatWasBeingWrittenIsLostButUsableInTheChild) {
  const auto child = [] {
    EXPECT_THROW(static_cast<void>(lasting_matrix().read()), DataLost);
    rewrite_lasting_matrix();
    EXPECT_EQ(lasting_matrix().read()(19, 19), 20);
  };
  const auto parent = [&] {
    keep_busy(rewrite_lasting_matrix);
    for (int round = 0; round < 20 && !HasFailure(); ++round) {
      EXPECT_EQ(in_child(child), 0);
    }
  };
  EXPECT_EQ(in_child(parent), 0);
}

TEST(Crowd, OfThirtyTwoProcessesThatStartAtOnceOneCalibrates) {
  constexpr int has_calibrated = 9;
  const TemporaryFolder folder;
  std::array<pid_t, 32> children{};
  for (pid_t& child : children) {
    child = start_child([&] {
      Context ctx({.profile = folder.path(), .backend = BREAKEVEN_SIMULATED_BACKEND});
      check_gemm(ctx, {.mode = Mode::automatic});
      _exit(HasFailure() ? 1 : dials().opened_devices > 0 ? has_calibrated : 0);
    });
  }
  std::map<int, int> codes;
  for (const pid_t child : children) {
    ++codes[end_of(child)];
  }
  EXPECT_EQ(codes, (std::map<int, int>{{0, 31}, {has_calibrated, 1}}));
  EXPECT_EQ(Profile::load(folder.path() / "profile.json").devices.size(), 1U);
}
#endif

TEST(Exit, WhileAnotherThreadReadsAResidentMatrixKeepsTheProgramsCode) {
  const auto program = [] {
    ASSERT_EQ(std::atexit([] {
                std::this_thread::sleep_for(std::chrono::milliseconds(50));
                _exit(7);
              }),
              0);
    rewrite_lasting_matrix();
    std::thread([] {
      for (;; rewrite_lasting_matrix()) {
        static_cast<void>(lasting_matrix().read());
      }
    }).detach();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::exit(0);
  };
  for (int round = 0; round < 5; ++round) {
    EXPECT_EQ(in_child(program), 7);
  }
}

TEST(Exit, DuringAnotherThreadsCallKeepsTheProgramsCode) {
  const auto program = [] {
    keep_busy();
    std::exit(7);
  };
  for (int round = 0; round < 10; ++round) {
    EXPECT_EQ(in_child(program), 7);
  }
}

TEST(Exit, DuringBackgroundStartUpKeepsTheProgramsCode) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "profile.json";
  ASSERT_EQ(in_child([&] { fast_device_profile(0.02).save(file); }), 0);
  const auto program = [&] {
    dials().longest_delay_us = 20000;
    static auto* const ctx = new Context({.profile = file, .backend = BREAKEVEN_SIMULATED_BACKEND});
    while (dials().calls == 0) {
      large_gemm(*ctx);
    }
    std::exit(7);
  };
  for (int round = 0; round < 5; ++round) {
    EXPECT_EQ(in_child(program), 7);
  }
}

TEST(Exit, KeepsACallThatItHasWaitedForFromTheBlas) {
  static std::atomic<bool> has_returned{false};
  const auto program = [] {
    // It stands for the BLAS's shutdown.
    ASSERT_EQ(std::atexit([] {
                std::this_thread::sleep_for(std::chrono::milliseconds(200));
                _exit(has_returned ? 1 : 7);
              }),
              0);
    ASSERT_TRUE(lasting_context().start_device());
    dials().flops_done[0] = 0;
    dials().seconds_per_flop[0] = 5e-5;
    std::thread([] {
      TestMatrix<double> indefinite(Dense(20, 20, -1));
      EXPECT_THROW(potrf(lasting_context(), indefinite.view()), NotPositiveDefinite);
      has_returned = true;
    }).detach();
    while (dials().flops_done[0] == 0) {
      std::this_thread::yield();
    }
    std::exit(0);
  };
  EXPECT_EQ(in_child(program), 7);
}

TEST(Exit, FromAnotherThreadKeepsTheProgramsCode) {
  const auto program = [] {
    expect_calls_on(Mode::gpu, lasting_context());
    std::thread([] { std::exit(7); }).join();
  };
  EXPECT_EQ(in_child(program), 7);
}

TEST(Exit, AHandlerCanJoinAThreadThatStillHasACallToMake) {
  const auto program = [] {
    ASSERT_EQ(std::atexit([] {
                std::thread([] { check_gesv(lasting_context(), {}); }).join();
                _exit(HasFailure() ? 1 : 7);
              }),
              0);
    expect_calls_on(Mode::gpu, lasting_context());
    std::exit(0);
  };
  EXPECT_EQ(in_child(program), 7);
}

TEST(Exit, ACallFromAnExitHandlerIsRight) {
  const auto program = [] {
    ASSERT_EQ(std::atexit([] {
                check_gesv(lasting_context(), {});
                _exit(HasFailure() ? 1 : 7);
              }),
              0);
    expect_calls_on(Mode::gpu, lasting_context());
    std::exit(0);
  };
  EXPECT_EQ(in_child(program), 7);
}

}  // namespace
}  // namespace breakeven::testing

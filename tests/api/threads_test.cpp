#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <breakeven/transfer.hpp>

#include <thread>

namespace breakeven::testing {
namespace {

using Threads = DeviceTest;

void make_mixed_calls(Context& ctx, std::size_t thread) {
  constexpr std::array checks{check_gemm, check_solve, check_herk,  check_getrf, check_trsm,
                              check_posv, check_gram,  check_getri, check_symm};
  constexpr std::array types{Type::s, Type::d, Type::c, Type::z};
  for (std::size_t i = thread; i < thread + checks.size(); ++i) {
    const Case given{.type = types[(thread / 4 + i) % types.size()],
                     .n = 9 + static_cast<Index>(thread),
                     .mode = (i + thread) % 5 == 0 ? Mode::cpu : Mode::gpu};
    SCOPED_TRACE(given);
    EXPECT_TRUE(ran_on(given.mode, checks[i % checks.size()](ctx, given)));
  }
  EXPECT_TRUE(ctx.report().device);
  release_cached_memory(ctx);
}

TEST_F(Threads, SixteenStartOneDeviceAndShareIt) {
  Context ctx(tiny_options());
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (std::size_t thread = 0; thread < 16; ++thread) {
    threads.emplace_back(make_mixed_calls, std::ref(ctx), thread);
  }
  threads.clear();
  EXPECT_EQ(transfer_statistics(ctx).device.in_use_bytes, 0U);
}

TEST_F(Threads, AThousandShortLivedOnesLeaveNothingBehind) {
  Context& ctx = forced_context();
  const auto call_from_a_new_thread = [&] {
    std::thread([&] {
      EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {.m = 2, .n = 3, .k = 2})));
    }).join();
  };
  call_from_a_new_thread();
  const std::size_t peak_bytes = transfer_statistics(ctx).device.peak_bytes;
  for (int i = 0; i < 1000 && !HasFailure(); ++i) {
    call_from_a_new_thread();
  }
  EXPECT_EQ(transfer_statistics(ctx).device.peak_bytes, peak_bytes);
}

TEST_F(Threads, AnIdleProcessGivesBackItsPooledMemoryButKeepsResidentMatrices) {
  Options options = forced_options();
  options.idle_seconds = 0.05;
  Context ctx(options);
  const TestMatrix<double> ones(Dense(30, 30, 1));
  Resident<double> kept(30, 30);
  gemm(ctx, 1, ones.view(), ones.view(), 0, kept);
  EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(ctx, {})));
  for (int look = 0; look < 3000 && transfer_statistics(ctx).device.cached_bytes > 0; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(transfer_statistics(ctx).device.cached_bytes, 0U);
  EXPECT_FALSE(kept.copies().host);
  EXPECT_EQ(kept.read()(29, 29), 30);
  EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(ctx, {})));
}

}  // namespace
}  // namespace breakeven::testing

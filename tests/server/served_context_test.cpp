// A Context with Options::server.
#include "tests/offload/checks.hpp"
#include "tests/server/own_server.hpp"
#include "tests/support/text.hpp"

#include <breakeven/transfer.hpp>

namespace breakeven::testing {
namespace {

using ServedContext = ServerTest;

TEST_F(ServedContext, OpensNoDeviceItselfAndItsReportNamesTheServer) {
  const int opened = dials().opened_devices;
  Context ctx(served_options());
  EXPECT_TRUE(mentions(ctx.report().server, {"not used"}));
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  EXPECT_EQ(ctx.report().server, "process " + std::to_string(server()));
  EXPECT_EQ(dials().opened_devices, opened);
  EXPECT_TRUE(mentions(Context(forced_options()).report().server, {"drives the GPU itself"}));
}

TEST_F(ServedContext, HasNoDeviceMemoryOfTheProgramsOwn) {
  Context ctx(served_options());
  EXPECT_THROW(DeviceBuffer<double>(ctx, 4, 4), InvalidArgument);
  std::array<double, 16> a{};
  std::array<double, 16> c{};
  const auto view = col_major(a.data(), 4, 4);
  EXPECT_THROW(gemm(ctx, 1, view.in(MemorySpace::device), view, 0, col_major(c.data(), 4, 4)),
               InvalidArgument);
}

TEST_F(ServedContext, StagesMemoryThatOnlyTheProgramHasPinned) {
  Context ctx(served_options());
  const std::vector<double> ones(900, 1);
  std::vector<double> product(900);
  const auto a = col_major(ones.data(), 30, 30).in(MemorySpace::pinned);
  EXPECT_TRUE(ran_on(
      Mode::gpu, gemm(ctx, 1, a, a, 0, col_major(product.data(), 30, 30).in(MemorySpace::pinned))));
  EXPECT_EQ(std::ranges::count(product, 30), 900);
}

TEST_F(ServedContext, KeepsResidentMatricesInTheServer) {
  Context ctx(served_options());
  const TestMatrix<double> ones(Dense(20, 20, 1));
  Resident<double> first(20, 20);
  Resident<double> second(20, 20);
  EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx, 1, ones.view(), ones.view(), 0, first)));
  const std::size_t uploaded = transfer_statistics(ctx).uploads.staged_bytes;
  EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx, 1, first, first, 0, second)));
  EXPECT_EQ(transfer_statistics(ctx).uploads.staged_bytes, uploaded);
  EXPECT_EQ(second.read()(19, 19), 8000);
}

TEST_F(ServedContext, TakesCallsFromManyThreadsAndContextsAtOnce) {
  servers_dials().longest_delay_us = 50;
  Options options = served_options();
  options.tile = 8;
  options.chunk = 512;
  std::array<Context, 2> contexts{Context(options), Context(options)};
  std::vector<std::jthread> threads;
  threads.reserve(10);
  for (std::size_t number = 0; number < 10; ++number) {
    threads.emplace_back([&ctx = contexts.at(number % 2)] {
      for (const Check check : {check_gemm, check_gesv, check_trsm, check_posv}) {
        EXPECT_TRUE(ran_on(Mode::gpu, check(ctx, {})));
      }
    });
  }
}

TEST_F(ServedContext, GetsANewServerAfterEachOfAFewDeathsAndKeepsItsCounts) {
  Context ctx(served_options());
  ASSERT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  int deaths = 0;
  for (std::size_t uploaded = 0; deaths < (tests_cuda() ? 2 : 20); ++deaths) {
    EXPECT_LT(uploaded, transfer_statistics(ctx).uploads.staged_bytes);
    uploaded = transfer_statistics(ctx).uploads.staged_bytes;
    const pid_t doomed = server();
    kill(doomed, SIGKILL);
    ASSERT_TRUE(system::await_end_of(doomed, Seconds(60)));
    if (check_gemm(ctx, {}).side == Side::cpu) {
      break;
    }
  }
  EXPECT_EQ(deaths, tests_cuda() ? 2 : 8);
  EXPECT_EQ(static_cast<bool>(mentions(ctx.report().server, {"too many"})), !tests_cuda());
}

TEST_F(ServedContext, GivesNoThirdServerACallThatHasEndedTwo) {
  if (tests_cuda()) {
    GTEST_SKIP() << "only the simulated device fails on demand";
  }
  Context ctx(served_options());
  servers_dials().fail_for_good = true;
  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
    servers_dials().fail_at = servers_dials().calls + 3;
    EXPECT_EQ(check_gesv(ctx, {}).redo, Redo::device_failure);
  }
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  EXPECT_TRUE(ran_on(Mode::cpu, check_gesv(ctx, {})));
}

TEST_F(ServedContext, CanCalibrateAllButPlainPageableCopies) {
  const TemporaryFolder folder;
  Options options = served_options();
  options.profile = folder.path();
  Context ctx(options);
  ctx.calibrate({.routines = {"dgemm"}});
  const Report report = ctx.report();
  ASSERT_TRUE(report.device) << report;
  EXPECT_FALSE(report.device->kernels.at("dgemm").empty());
  EXPECT_FALSE(report.device->link.upload.pinned.empty());
  EXPECT_TRUE(report.device->link.upload.pageable.empty());
}

}  // namespace
}  // namespace breakeven::testing

// A device that is missing, lost, full or wrong never costs a right answer, and the report says
// why.
#include "routines/call.hpp"
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

#include <breakeven/transfer.hpp>

namespace breakeven::testing {
namespace {

using DeviceTrouble = SimulatorTest;

void expect_host_only(Context& ctx, std::initializer_list<std::string_view> why) {
  for (const Check check : {check_gemm, check_solve}) {
    const Decision decision = check(ctx, {});
    EXPECT_TRUE(ran_on(Mode::cpu, decision));
    EXPECT_EQ(decision.reason, Reason::no_device);
  }
  EXPECT_FALSE(ctx.start_device());
  EXPECT_FALSE(ctx.report().device);
  EXPECT_TRUE(mentions(text_of(ctx.report()), why));
  EXPECT_TRUE(mentions(ctx.report().to_json(), why));
}

TEST_F(DeviceTrouble, AMissingBackEndLeavesTheHost) {
  Options options = tiny_options();
  options.backend = options.profile / "missing.so";
  Context ctx(options);
  expect_host_only(ctx, {"missing.so"});
  EXPECT_EQ(PinnedBuffer<double>(ctx, 10).view().space(), MemorySpace::host);
  EXPECT_TRUE(throws<DeviceError>([&] { DeviceBuffer<double>(ctx, 10); }, {"missing.so"}));
  EXPECT_EQ(transfer_statistics(ctx).pinned.requests, 0U);
}

TEST_F(DeviceTrouble, AModuleOfAnotherReleaseIsRefused) {
  Options options = tiny_options();
  options.backend = BREAKEVEN_OLD_BACKEND;
  Context ctx(options);
  expect_host_only(ctx, {"not built for this release"});
}

TEST_F(DeviceTrouble, ACallThatTheLibrariesGetWrongGoesToTheHost) {
  Context ctx(tiny_options());
  dials().faulty_routine = static_cast<int>(Routine::trsm);
  EXPECT_TRUE(ran_on(Mode::cpu, check_trsm(ctx, {})));
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
}

TEST_F(DeviceTrouble, ADeviceThatTheProgramHasResetIsNeverTouchedAgain) {
  Context ctx(tiny_options());
  ASSERT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  dials().is_reset = true;
  const std::int64_t copies = dials().copies;
  EXPECT_EQ(check_gemm(ctx, {}).side, Side::cpu);
  EXPECT_EQ(dials().copies, copies);
  EXPECT_TRUE(mentions(text_of(ctx.report()), {"the program has reset the device"}));
}

TEST_F(DeviceTrouble, ADriverWithNoDeviceLeavesTheHost) {
  dials().device_count = 0;
  Context ctx(tiny_options());
  expect_host_only(ctx, {"no device"});
}

TEST_F(DeviceTrouble, OnlyAllowedDevicesAreOpened) {
  dials().device_count = 3;
  Options options = tiny_options();
  for (const std::vector<int>& devices : {std::vector<int>{}, {7}}) {
    options.devices = devices;
    Context ctx(options);
    expect_host_only(ctx, {"BREAKEVEN_DEVICES"});
  }
  EXPECT_EQ(dials().opened_devices, 0);

  options.devices = {2, 1};
  Context ctx(options);
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  EXPECT_EQ(ctx.report().device.value().name, "Simulated device 2");
  EXPECT_EQ(dials().opened_devices, 1);
}

TEST_F(DeviceTrouble, TheNextDeviceIsUsedWhenOneDoesNotOpen) {
  dials().device_count = 2;
  fail_after(0, false);
  Context ctx(tiny_options());
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  EXPECT_TRUE(mentions(text_of(ctx.report()), {"device 1 (simulated)", "device 0 is not in use"}));
}

TEST_F(DeviceTrouble, AFailureAtAnyStepOfStartUpIsSurvived) {
  Options options = forced_options();
  options.pinned_memory = {.bytes = std::size_t{256} << 10};
  ASSERT_TRUE(Context(options).start_device());
  const std::int64_t steps = dials().calls;
  for (const bool for_good : {false, true}) {
    for (std::int64_t step = 0; step < steps && !HasFailure(); ++step) {
      SCOPED_TRACE(step);
      Context ctx(options);
      fail_after(step, for_good);
      if (check_gemm(ctx, {.m = 3, .n = 2, .k = 2}).reason == Reason::no_device) {
        EXPECT_TRUE(mentions(text_of(ctx.report()), {"not in use", "simulated"}));
      }
    }
  }
  EXPECT_EQ(dials().device_bytes + dials().pinned_bytes, 0U);
}

TEST_F(DeviceTrouble, ALostDeviceIsRetired) {
  Context ctx(tiny_options());
  ASSERT_TRUE(ctx.start_device());
  fail_after(40, true);
  EXPECT_EQ(check_gemm(ctx, {}).redo, Redo::device_failure);
  const std::int64_t calls = dials().calls;
  expect_host_only(ctx, {"Simulated device 0", "retired", "simulated failure"});
  EXPECT_EQ(dials().calls, calls);
}

TEST_F(DeviceTrouble, OneFailureDoesNotRetireIt) {
  Context ctx(tiny_options());
  ASSERT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  for (int round = 0; round < 5; ++round) {
    fail_after(40, false);
    EXPECT_TRUE(check_gemm(ctx, {}).redone());
    EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
  }
}

TEST_F(DeviceTrouble, ATransferThatNeverArrivesThrows) {
  Context ctx(tiny_options());
  const TestMatrix<double> source(random_matrix<double>(37, 29, 1));
  const DeviceBuffer<double> buffer(ctx, 37, 29);
  fail_after(3, true);
  const Transfer transfer = upload(source.view(), buffer);
  EXPECT_THROW(transfer.wait(), DeviceError);
  EXPECT_TRUE(transfer.done());
}

TEST_F(DeviceTrouble, AFullDeviceGetsItsWorkBackWhenThereIsRoom) {
  Context ctx(tiny_options());
  ASSERT_TRUE(ctx.start_device());
  release_cached_memory(ctx);
  dials().device_bytes_available = 0;
  for (const Check check : {check_gemm, check_trsm, check_gesv, check_potrf}) {
    const Decision decision = check(ctx, {});
    EXPECT_EQ(decision.side, Side::cpu);
    EXPECT_EQ(decision.redo, Redo::out_of_memory);
  }
  dials().device_bytes_available = SIZE_MAX;
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {})));
}

TEST_F(DeviceTrouble, AShortageOfDeviceMemoryShrinksTheTiles) {
  Context ctx(forced_options());
  ASSERT_TRUE(ctx.start_device());
  release_cached_memory(ctx);
  dials().device_bytes_available = std::size_t{1} << 20;
  EXPECT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {.type = Type::z, .m = 270, .n = 261, .k = 9})));
}

TEST_F(DeviceTrouble, EveryShortageOfPinnedMemoryEndsWithARightResult) {
  for (const std::size_t bytes : {0, 1 << 12, 1 << 16, 1 << 20, 1 << 23}) {
    SCOPED_TRACE(bytes);
    dials().pinned_bytes_available = bytes;
    Context short_of_memory(forced_options());
    check_gemm(short_of_memory, {});
    check_gesv(short_of_memory, {});

    dials().pinned_bytes_available = SIZE_MAX;
    Options options = forced_options();
    options.pinned_memory = {.bytes = bytes};
    Context short_of_budget(options);
    check_gemm(short_of_budget, {});
    check_gesv(short_of_budget, {});
    EXPECT_LE(transfer_statistics(short_of_budget).pinned.peak_bytes, bytes);
  }
}

TEST_F(DeviceTrouble, ANonsenseWorkSpaceSizeLeavesTheCallToTheHost) {
  Context ctx(tiny_options());
  ASSERT_TRUE(ctx.start_device());
  for (const std::size_t answer :
       {std::size_t{1} << 50, SIZE_MAX / 2 + 1, SIZE_MAX - 7, SIZE_MAX}) {
    dials().workspace_answer = answer;
    for (const Check check : {check_gesv, check_potrf, check_gemm}) {
      const Decision decision = check(ctx, {});
      EXPECT_TRUE(decision.side == Side::cpu && decision.redone()) << answer << ": " << decision;
    }
  }
  dials().workspace_answer = std::size_t{1} << 20;
  EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(ctx, {})));
}

TEST_F(DeviceTrouble, CalibrationDropsADeviceThatGivesWrongResults) {
  const TemporaryFolder folder;
  Options options = forced_options();
  options.mode = Mode::automatic;
  options.profile = folder.path();
  dials().wrong_results = true;
  Context ctx(options);
  ctx.calibrate({.routines = {"dgemm"}});
  expect_host_only(ctx, {"measuring dgemm on the GPU failed"});

  Context later(options);
  EXPECT_EQ(check_gemm(later, {.mode = Mode::automatic}).reason, Reason::no_device);
  EXPECT_TRUE(mentions(text_of(later.report()), {"measuring dgemm on the GPU failed"}));
  EXPECT_EQ(dials().opened_devices, 1);
}

}  // namespace
}  // namespace breakeven::testing

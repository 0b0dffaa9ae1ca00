#include "tests/transfer/fixture.hpp"

#include <thread>

namespace breakeven::testing {
namespace {

using transfer::JobPtr;
using transfer::Runtime;
using TransferRuntime = TransferTest;

void round_trip(Runtime& runtime, const Shape& shape, Staging staging, std::uint32_t seed = 0) {
  HostBytes source = HostBytes(shape).fill_all(seed);
  const DeviceMatrix remote(runtime, shape);
  runtime.wait(*runtime.upload({source.block(remote.storage()), staging}));
  for (const bool backward : {false, true}) {
    HostBytes copy(shape);
    const JobPtr job = runtime.download({copy.block(remote.storage()), staging, false, backward});
    runtime.wait(*job);
    EXPECT_TRUE(job->arrived());
    EXPECT_TRUE(shape.rows == 0 || job->missing_columns().empty());
    EXPECT_TRUE(copy.equals(source));
  }
}

TEST_F(TransferRuntime, RoundTripsAwkwardShapesAloneAndAsATeam) {
  Runtime runtime(device(), roomy);
  std::uint32_t seed = 0;
  for (const Shape& shape : small_shapes()) {
    round_trip(runtime, shape, {mebibyte, 1}, ++seed);
    round_trip(runtime, shape, {700, 6}, ++seed);
    round_trip(runtime, shape, {5000, 2, true}, ++seed);
  }
}

TEST_F(TransferRuntime, RoundTripsMoreChunksThanThereAreSlots) {
  Runtime runtime(device(), roomy);
  round_trip(runtime, {1201, 1103}, {64 * kibibyte, 6}, 1);
  round_trip(runtime, {901, 901, ScalarType::z, Part::upper}, {mebibyte, 6}, 2);
}

TEST_F(TransferRuntime, RoundTripsColumnsLargerThanASlot) {
  Runtime runtime(device(), cramped);
  ASSERT_LT(runtime.slot_size(), 20011 * sizeof(double));
  round_trip(runtime, {20011, 5}, {mebibyte, 6}, 1);
  round_trip(runtime, {20011, 5, ScalarType::d, Part::full, 0}, {10000, 6}, 2);
}

TEST_F(TransferRuntime, ServesManyCallersAtOnce) {
  for (const transfer::RuntimeLimits& limits : {roomy, cramped}) {
    Runtime runtime(device(), limits);
    std::vector<std::jthread> callers(8);
    for (std::uint32_t caller = 0; caller < callers.size(); ++caller) {
      callers[caller] = std::jthread([&runtime, caller] {
        for (std::uint32_t round = 0; round < 6; ++round) {
          round_trip(runtime, {101 + caller, 53 + round}, {4 * kibibyte, 6}, 8 * round + caller);
        }
      });
    }
  }
}

TEST_F(TransferRuntime, WorkersFinishAJobWithoutItsCaller) {
  Runtime runtime(device(), roomy);
  const Shape shape{301, 203};
  HostBytes source = HostBytes(shape).fill_all();
  HostBytes copy(shape);
  const DeviceMatrix remote(runtime, shape);
  const auto poll = [](const JobPtr& job) {
    while (!job->arrived()) {
      std::this_thread::yield();
    }
  };
  poll(runtime.upload({source.block(remote.storage()), {4 * kibibyte, 3}}));
  poll(runtime.download({copy.block(remote.storage()), {4 * kibibyte, 3}}));
  EXPECT_TRUE(copy.equals(source));
}

TEST_F(TransferRuntime, AnInspectedUploadReportsTheLargestValueOfAnyChunk) {
  Runtime runtime(device(), roomy);
  const Shape shape{101, 67};
  HostBytes source = HostBytes(shape).fill_all();
  const DeviceMatrix remote(runtime, shape);
  const transfer::Block block = source.block(remote.storage());
  *block.host.at(100, 31, shape.scalar).as<double>() = -96;
  const JobPtr job = runtime.upload({block, {2 * kibibyte, 6}, true});
  runtime.wait(*job);
  EXPECT_EQ(job->largest_magnitude, 96);
}

TEST_F(TransferRuntime, PinnedMatricesSkipStagingAndAreCountedApart) {
  Runtime runtime(device(), roomy);
  const Shape shape{101, 67};
  constexpr std::size_t bytes = sizeof(double) * 101 * 67;
  constexpr std::size_t padded_bytes = sizeof(double) * 104 * 67;
  HostBytes source = HostBytes(shape).fill_all();
  HostBytes copy(shape);
  const DeviceMatrix remote(runtime, shape);
  const auto pinned = runtime.pool(MemorySpace::pinned).take(padded_bytes, "operand");
  transfer::Block block = source.block(remote.storage());
  block.host = {pinned.data(), block.host.ld, true};

  std::memcpy(pinned.data(), source.block().host.data, padded_bytes);
  runtime.wait(*runtime.upload({block}));
  std::memcpy(pinned.data(), copy.block().host.data, padded_bytes);
  runtime.wait(*runtime.download({block}));
  std::memcpy(copy.block().host.data, pinned.data(), padded_bytes);
  EXPECT_TRUE(copy.equals(source));
  runtime.wait(*runtime.download({copy.block(remote.storage()), {sizeof(double) * 101 * 10, 1}}));

  const TransferStatistics statistics = runtime.statistics();
  EXPECT_EQ(statistics.uploads.direct_bytes, bytes);
  EXPECT_EQ(statistics.uploads.staged_bytes, 0U);
  EXPECT_EQ(statistics.downloads.direct_bytes, bytes);
  EXPECT_EQ(statistics.downloads.staged_bytes, bytes);
  EXPECT_EQ(statistics.downloads.chunks, 7U);
  EXPECT_EQ(statistics.pinned.log.back().tag, "operand");
}

TEST_F(TransferRuntime, APinnedTriangleLeavesTheOtherAlone) {
  Runtime runtime(device(), roomy);
  const Shape shape{47, 47, ScalarType::d, Part::lower};
  HostBytes source = HostBytes(shape).fill_all();
  HostBytes copy(shape);
  const DeviceMatrix remote(runtime, shape);
  runtime.wait(*runtime.upload({source.block(remote.storage()), {mebibyte, 1}}));
  transfer::Block block = copy.block(remote.storage());
  block.host.pinned = true;
  runtime.wait(*runtime.download({block, {mebibyte, 1}}));
  EXPECT_TRUE(copy.equals(source));
}

TEST_F(TransferRuntime, ZeroingComesBeforeLaterUploads) {
  Runtime runtime(device(), roomy);
  const DeviceMatrix remote(runtime, {3, 1});
  std::array<double, 3> values{1, 2, 3};
  const auto first = [&](Index rows) {
    return transfer::Request{{storage_of(values.data(), 3), remote.storage(), rows, 1}};
  };
  runtime.wait(*runtime.upload(first(3)));
  runtime.zero(remote.storage().data, sizeof values);
  runtime.wait(*runtime.upload(first(1)));
  runtime.wait(*runtime.download(first(3)));
  EXPECT_EQ(values, (std::array<double, 3>{1, 0, 0}));
}

TEST_F(TransferRuntime, ACancelledDownloadWritesNothingMore) {
  Runtime runtime(device(), roomy);
  const Shape shape{101, 67};
  HostBytes source = HostBytes(shape).fill_all();
  HostBytes copy(shape);
  const DeviceMatrix remote(runtime, shape);
  runtime.wait(*runtime.upload({source.block(remote.storage()), {mebibyte, 1}}));
  const JobPtr job = runtime.download({copy.block(remote.storage()), {kibibyte, 1}});
  while (job->confirmed == 0) {  // A team of one is this thread alone.
    runtime.help();
  }
  const auto written = static_cast<Index>(job->confirmed);
  ASSERT_LT(written, shape.cols);
  runtime.cancel(*job, std::make_exception_ptr(DeviceError("cancelled")));
  EXPECT_THROW(runtime.wait(*job), DeviceError);
  EXPECT_EQ(job->missing_columns(), (Range{written, shape.cols}));
  EXPECT_TRUE(copy.equals(HostBytes(shape).fill({0, written})));
  round_trip(runtime, shape, {kibibyte, 6}, 1);
}

TEST_F(TransferRuntime, AJobThatNobodyWaitsForEndsThoughTheOneAheadIsCancelled) {
  const system::Cpus one_cpu{system::allowed_cpus().front()};
  for (const system::Cpus& cpus : {system::Cpus{}, one_cpu}) {
    Runtime runtime(device(), {roomy.pinned_bytes, roomy.device_bytes, 2, cpus});
    const Shape shape{101, 67};
    HostBytes source = HostBytes(shape).fill_all();
    const DeviceMatrix remote(runtime, shape);
    // From the CPU that the workers share, which they avoid if they can.
    std::thread([&] {
      system::bind_thread(cpus);
      const JobPtr ahead = runtime.upload({source.block(remote.storage()), {kibibyte, 1}});
      const JobPtr behind = runtime.upload({source.block(remote.storage()), {kibibyte, 2}});
      runtime.cancel(*ahead, std::make_exception_ptr(DeviceError("cancelled")));
      while (!behind->arrived()) {
        std::this_thread::yield();
      }
    }).join();
    HostBytes copy(shape);
    runtime.wait(*runtime.download({copy.block(remote.storage()), {mebibyte, 1}}));
    EXPECT_TRUE(copy.equals(source));
  }
}

TEST_F(TransferRuntime, SlotsStayWithinASmallPinnedBudget) {
  for (const std::size_t budget : {256 * kibibyte, 777 * kibibyte, 5 * mebibyte}) {
    Runtime runtime(device(), {budget, roomy.device_bytes, 6});
    round_trip(runtime, {301, 203}, {2 * mebibyte, 6}, budget);
    EXPECT_LE(runtime.statistics().pinned.peak_bytes, budget);
  }
  EXPECT_THROW(Runtime(device(), {kibibyte, roomy.device_bytes, 6}), OutOfMemory);
}

}  // namespace
}  // namespace breakeven::testing

#include "tests/support/text.hpp"
#include "tests/transfer/fixture.hpp"

namespace breakeven::testing {
namespace {

using transfer::Pool;
using MemoryPool = TransferTest;

/// An event that only says whether it was waited for, or fails.
class Fence final : public device::Event {
 public:
  void record_on(void* /*foreign_stream*/) override {}
  void wait() override {
    if (broken) {
      throw DeviceError("broken fence");
    }
    waited = true;
  }
  bool done() override { return waited; }
  double seconds_since(Event& /*start*/) override { return 0; }

  bool waited = false;
  bool broken = false;
};

TEST_F(MemoryPool, ReusesABlockForASimilarRequestOnly) {
  for (const MemorySpace space : {MemorySpace::pinned, MemorySpace::device}) {
    Pool pool(device(), space, 64 * mebibyte);
    const std::byte* first = pool.take(8 * mebibyte + 1, "first").data();
    EXPECT_NE(pool.take(100, "tiny").data(), first);
    const Pool::Lease second = pool.take(8 * mebibyte + 1000, "second");
    EXPECT_EQ(second.data(), first);
    EXPECT_NE(pool.take(8 * mebibyte, "third").data(), first);
    EXPECT_EQ(pool.statistics().requests, 4U);
    EXPECT_EQ(pool.statistics().reuses, 1U);
  }
}

TEST_F(MemoryPool, RefusesToPassItsBudgetAndNamesTheSetting) {
  Pool pool(device(), MemorySpace::pinned, 1'000'001);
  EXPECT_THROW(pool.take(SIZE_MAX, "absurd"), OutOfMemory);
  const Pool::Lease all = pool.take(1'000'001, "all");
  EXPECT_TRUE(
      throws<OutOfMemory>([&] { pool.take(1, "more"); }, {"1000001", "BREAKEVEN_PINNED_MEMORY"}));
}

TEST_F(MemoryPool, EmptiesItsCacheToMakeRoom) {
  Pool pool(device(), MemorySpace::device, 10 * mebibyte);
  for (const std::size_t size : {1, 3, 9, 2, 10, 4}) {
    const Pool::Lease lease = pool.take(size * mebibyte, "varying");
    EXPECT_LE(pool.statistics().peak_bytes, pool.budget_bytes());
  }
  EXPECT_EQ(pool.statistics().in_use_bytes, 0U);
  EXPECT_GT(pool.statistics().cached_bytes, 0U);
  pool.trim();
  EXPECT_EQ(pool.statistics().cached_bytes, 0U);
}

TEST_F(MemoryPool, ASmallLeaseOfALargerBlockLeavesTheRestOfTheBudgetUsable) {
  Pool pool(device(), MemorySpace::device, mebibyte);
  pool.take(mebibyte, "earlier call");
  const Pool::Lease small = pool.take(4 * kibibyte, "pivots");
  EXPECT_NO_THROW(pool.take(mebibyte / 2, "matrix"));
}

TEST_F(MemoryPool, WaitsForFencesBeforeReusingOrFreeing) {
  Pool pool(device(), MemorySpace::pinned, mebibyte);
  const auto before_reuse = std::make_shared<Fence>();
  const auto before_freeing = std::make_shared<Fence>();
  pool.take(1000, "first").fence(before_reuse);
  EXPECT_FALSE(before_reuse->waited);
  pool.take(1000, "second").fence(before_freeing);
  EXPECT_TRUE(before_reuse->waited);
  pool.trim();
  EXPECT_TRUE(before_freeing->waited);
}

TEST_F(MemoryPool, NeverHandsOutMemoryThatTheDeviceMayStillUse) {
  Pool pool(device(), MemorySpace::pinned, mebibyte);
  const std::byte* abandoned = nullptr;
  {
    Pool::Lease lease = pool.take(1000, "abandoned");
    abandoned = lease.data();
    lease.abandon();
  }
  EXPECT_NE(pool.take(1000, "next").data(), abandoned);

  const auto fence = std::make_shared<Fence>();
  fence->broken = true;
  pool.take(1000, "fenced").fence(fence);
  EXPECT_THROW(pool.take(1000, "next"), DeviceError);
}

TEST_F(MemoryPool, LogsOnlyTheLatestAllocations) {
  Pool pool(device(), MemorySpace::pinned, mebibyte);
  for (std::size_t i = 1; i <= 100; ++i) {
    pool.take(i, "number " + std::to_string(i));
  }
  const std::vector<AllocationRecord> log = pool.statistics().log;
  ASSERT_EQ(log.size(), 64U);
  EXPECT_EQ(log.front().tag, "number 37");
  EXPECT_EQ(log.back().bytes, 100U);
  EXPECT_TRUE(log.back().reused);
}

TEST_F(TransferTest, AnEventIsReusedOnceNobodyOwnsIt) {
  transfer::EventPool events(device());
  const auto stream = device().make_stream();
  const device::Event* first = events.record(*stream).get();
  const transfer::EventPtr second = events.record(*stream);
  EXPECT_EQ(second.get(), first);
  EXPECT_NE(events.record(*stream).get(), first);
  stream->synchronize();
  EXPECT_TRUE(second->done());
}

}  // namespace
}  // namespace breakeven::testing

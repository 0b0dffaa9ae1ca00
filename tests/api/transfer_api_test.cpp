#include "tests/support/contexts.hpp"
#include "tests/support/test_matrix.hpp"

#include <breakeven/transfer.hpp>

#include <thread>

namespace breakeven::testing {
namespace {

template <class T>
using TypedTransfers = DeviceTest;
TYPED_TEST_SUITE(TypedTransfers, ScalarTypes);

TYPED_TEST(TypedTransfers, AStridedMatrixSurvivesTheRoundTrip) {
  for (Context* ctx : {&tiny_context(), &forced_context()}) {
    for (const auto& [rows, cols] : {std::pair{1, 1}, {37, 29}, {1, 300}, {1000, 1}, {0, 5}}) {
      const TestMatrix<TypeParam> source(random_matrix<TypeParam>(rows, cols, 1));
      TestMatrix<TypeParam> copy(Dense(rows, cols));
      const DeviceBuffer<TypeParam> buffer(*ctx, rows, cols);
      upload(source.view(), buffer).wait();
      download(buffer, copy.view()).wait();
      EXPECT_TRUE(copy.identical_to(source)) << rows << "x" << cols;
    }
  }
}

class Transfers : public DeviceTest {
 protected:
  Context& ctx_ = tiny_context();
  const TestMatrix<double> source_{random_matrix<double>(37, 29, 1)};
  TestMatrix<double> copy_{Dense(37, 29)};
};

TEST_F(Transfers, ACopyEndsWithoutBeingWaitedFor) {
  const DeviceBuffer<double> buffer(ctx_, 37, 29);
  const auto poll = [](const Transfer& transfer) {
    while (!transfer.done()) {
      std::this_thread::yield();
    }
  };
  poll(upload(source_.view(), buffer));
  const Transfer back = download(buffer, copy_.view());
  poll(back);
  EXPECT_TRUE(copy_.identical_to(source_));
}

TEST_F(Transfers, AHandleThatHasBeenMovedFromIsDone) {
  const DeviceBuffer<double> buffer(ctx_, 37, 29);
  std::vector<Transfer> handles{upload(source_.view(), buffer)};
  const Transfer moved = std::move(handles.front());
  handles.front().wait();
  EXPECT_TRUE(handles.front().done());
}

TEST_F(Transfers, DestroyingATransferWaitsForIt) {
  const DeviceBuffer<double> buffer(ctx_, 37, 29);
  static_cast<void>(upload(source_.view(), buffer));
  static_cast<void>(download(buffer, copy_.view()));
  EXPECT_TRUE(copy_.identical_to(source_));
}

TEST_F(Transfers, StatisticsTellPinnedFromStagedBytes) {
  const PinnedBuffer<double> pinned(ctx_, 37, 29);
  const DeviceBuffer<double> buffer(ctx_, 37, 29);
  EXPECT_EQ(pinned.view().space(), MemorySpace::pinned);
  const TransferStatistics before = transfer_statistics(ctx_);
  upload(source_.view(), buffer).wait();
  download(buffer, pinned.view()).wait();
  const TransferStatistics after = transfer_statistics(ctx_);
  EXPECT_TRUE(is_close<double>(Dense::of(pinned.view()), source_.values(), 0));
  EXPECT_EQ(after.uploads.staged_bytes - before.uploads.staged_bytes, sizeof(double) * 37 * 29);
  EXPECT_EQ(after.downloads.direct_bytes - before.downloads.direct_bytes, sizeof(double) * 37 * 29);
  EXPECT_EQ(after.uploads.direct_bytes, before.uploads.direct_bytes);
  EXPECT_EQ(after.downloads.staged_bytes, before.downloads.staged_bytes);
}

TEST_F(Transfers, FreedMemoryIsReusedUntilItIsReleased) {
  static_cast<void>(PinnedBuffer<float>(ctx_, 5000, 1, "first"));
  static_cast<void>(PinnedBuffer<float>(ctx_, 5000, 1, "second"));
  const PoolStatistics cached = transfer_statistics(ctx_).pinned;
  ASSERT_FALSE(cached.log.empty());
  EXPECT_EQ(cached.log.back().tag, "second");
  EXPECT_TRUE(cached.log.back().reused);
  EXPECT_GT(cached.cached_bytes, 0U);

  release_cached_memory(ctx_);
  EXPECT_EQ(transfer_statistics(ctx_).pinned.cached_bytes, 0U);
  EXPECT_EQ(transfer_statistics(ctx_).device.cached_bytes, 0U);
}

TEST_F(Transfers, ABufferPastTheBudgetIsOutOfMemory) {
  const TransferStatistics now = transfer_statistics(ctx_);
  EXPECT_THROW(PinnedBuffer<float>(ctx_, static_cast<Index>(now.pinned.budget_bytes)), OutOfMemory);
  EXPECT_THROW(DeviceBuffer<float>(ctx_, static_cast<Index>(now.device.budget_bytes)), OutOfMemory);
}

TEST_F(Transfers, ImpossibleBuffersAndCopiesAreRefused) {
  EXPECT_THROW(DeviceBuffer<double>(ctx_, -1), InvalidArgument);
  EXPECT_THROW(PinnedBuffer<double>(ctx_, Index{1} << 40, Index{1} << 40), InvalidArgument);
  const DeviceBuffer<double> buffer(ctx_, 29, 37);
  EXPECT_THROW(static_cast<void>(upload(source_.view(), buffer)), InvalidArgument);
  EXPECT_THROW(static_cast<void>(download(buffer, copy_.view().transposed())), InvalidArgument);
  EXPECT_THROW(static_cast<void>(upload(buffer.view(), buffer)), InvalidArgument);
  EXPECT_TRUE(copy_.unchanged());
}

TEST_F(Transfers, BuffersAndTransfersOutliveTheirContext) {
  std::optional<Context> ctx(tiny_options());
  const DeviceBuffer<double> buffer(*ctx, 37, 29);
  const Transfer up = upload(source_.view(), buffer);
  ctx.reset();
  up.wait();
  download(buffer, copy_.view()).wait();
  EXPECT_TRUE(copy_.identical_to(source_));
}

}  // namespace
}  // namespace breakeven::testing

#include "remote/footprint.hpp"
#include "routines/family.hpp"

#include <gtest/gtest.h>

namespace breakeven::testing {
namespace {

using namespace remote;

/// Never read or written.
std::byte* place(std::size_t offset = 0) {
  alignas(16) static std::array<std::byte, 64> memory;
  return &memory.at(offset);
}

std::vector<double> sizes_of_extents(const Command& command) {
  std::vector<double> sizes;
  for_each_extent(command, [&](const Extent& extent) { sizes.push_back(extent.bytes); });
  return sizes;
}

TEST(Commands, ALaunchOfEachFamilyArrivesAsItWasSent) {
  for (const Family family : all_families()) {
    Call sent = square_call(family, 37);
    sent.alpha = {2, -3};
    sent.trans_b = Transpose::adjoint;
    sent.a = {place(16), 41};
    const Launch got = std::get<Launch>(decode(encode(Launch{sent, {place(32), 99}})));
    EXPECT_EQ(family_of(got.call), family);
    EXPECT_EQ(flops(got.call), flops(sent));
    EXPECT_EQ(std::tie(got.call.alpha, got.call.trans_b, got.call.a.data, got.call.a.ld),
              std::tie(sent.alpha, sent.trans_b, sent.a.data, sent.a.ld));
    EXPECT_EQ(got.workspace.bytes, 99U);
  }
}

TEST(Commands, NoAddressOfTheClientsOwnCrosses) {
  Index count = 0;
  const Call got =
      std::get<Launch>(decode(encode(Launch{{.a = {.twin = place()}, .count = &count}}))).call;
  EXPECT_EQ(got.count, nullptr);
  EXPECT_EQ(got.a.twin, nullptr);
}

TEST(Commands, ThoseWithAFieldOutOfRangeAreRefused) {
  const Index huge = Index{1} << 40;
  for (const Call& call :
       {Call{.routine = static_cast<Routine>(routine_count)},
        Call{.scalar = static_cast<ScalarType>(7)}, Call{.triangle = static_cast<Triangle>('X')},
        Call{.m = -1}, Call{.a = {place(), -5}}, Call{.m = huge, .k = huge},
        Call{.routine = Routine::potrf_batch, .n = huge}}) {
    EXPECT_THROW(static_cast<void>(decode(encode(Assess{{}, call}))), Malformed);
  }
  EXPECT_THROW(static_cast<void>(decode({std::variant_size_v<Command>})), Malformed);
  EXPECT_THROW(static_cast<void>(decode({Command(Record{}).index(), 2})), Malformed);
}

TEST(Footprint, ReachesFromAnOperandsFirstElementToItsLast) {
  const Call product{
      .m = 3, .n = 2, .k = 4, .a = {place(), 10}, .b = {place(), 4}, .c = {place(), 5}};
  EXPECT_EQ(sizes_of_extents(Launch{product, {place(), 7}}),
            (std::vector<double>{33 * 8, 8 * 8, 8 * 8, 7}));
  EXPECT_EQ(sizes_of_extents(CopyRuns{Direction::up, {place(), 100, place(), 10, 10, 3}}),
            (std::vector<double>{210, 30}));
}

TEST(Footprint, OfASolverHasItsPivotsAndItsStatus) {
  const Call lu{.routine = Routine::getrf, .m = 3, .n = 2, .a = {place(), 3}};
  EXPECT_EQ(sizes_of_extents(Launch{lu}), (std::vector<double>{6 * 8, 2 * 8, 4}));
}

TEST(Footprint, DoesNotWrapAround) {
  const std::size_t half = std::size_t{1} << 63;
  EXPECT_GE(
      sizes_of_extents(CopyRuns{Direction::within, {place(), half, place(), half, 8, 3}}).at(0),
      0x1p64);
}

TEST(Footprint, RefusesColumnsThatOverlapAndElementsThatAreNotAligned) {
  EXPECT_THROW(sizes_of_extents(CopyMatrix{ScalarType::d, 4, 4, {place(), 3}, {place(), 4}}),
               Malformed);
  EXPECT_THROW(sizes_of_extents(Scan{{}, true, ScalarType::d, place(4), 1}), Malformed);
}

}  // namespace
}  // namespace breakeven::testing

// Contexts that stand for the ranks on one node.
#include "api/context_access.hpp"
#include "tests/api/fast_device.hpp"
#include "tests/cluster/launched_as.hpp"
#include "tests/support/contexts.hpp"

#include <future>
#include <thread>

namespace breakeven::testing {
namespace {

constexpr std::size_t budget = std::size_t{48} << 20;

Context rank_of(int local_number, int local_size, std::optional<std::vector<int>> devices = {}) {
  const LaunchedAs launched(local_number, local_size);
  Options options = forced_options();
  options.devices = std::move(devices);
  options.device_memory = {.bytes = budget};
  return Context(options);
}

system::Rank rank_on_node(int local_number, int local_size) {
  const LaunchedAs launched(local_number, local_size);
  return system::launched_rank().value();
}

engine::Engine& engine_of(const Context& ctx) { return detail::ContextAccess::engine(ctx); }

std::string uuid_of(Context& ctx) {
  return ctx.start_device() ? engine_of(ctx).fleet.leader().started()->device().identity().uuid
                            : "none";
}

/// Among how many the budget is divided, both for the pool and for the pipelines.
std::size_t parts_of(Context& ctx) {
  EXPECT_TRUE(ctx.start_device());
  engine::Engine& engine = engine_of(ctx);
  const std::size_t own =
      engine.fleet.leader().started()->runtime().pool(MemorySpace::device).budget_bytes();
  EXPECT_LE(engine.limits(0).device_bytes, own);
  EXPECT_GT(engine.limits(0).device_bytes, own / 10 * 9);
  return budget / own;
}

using Sharing = SimulatorTest;

TEST_F(Sharing, RanksTakeTheDevicesInTurnAndOpenNoOther) {
  dials().device_count = 2;
  std::vector<Context> ranks;
  for (const int number : {0, 1, 2}) {
    Context& ctx = ranks.emplace_back(rank_of(number, 3));
    EXPECT_EQ(uuid_of(ctx), "simulated" + std::to_string(number % 2));
    EXPECT_EQ(parts_of(ctx), number == 1 ? 1 : 2);
    EXPECT_TRUE(ran_on(Mode::gpu, large_gemm(ctx)));
  }
  EXPECT_EQ(dials().opened_devices, 3);
}

TEST_F(Sharing, OnlyAllowedDevicesThatAreVisibleAreDealtOut) {
  dials().device_count = 3;
  for (const auto& [number, uuid] :
       {std::pair{0, "simulated2"}, {1, "simulated0"}, {2, "simulated2"}}) {
    Context ctx = rank_of(number, 3, {{2, 7, 0}});
    EXPECT_EQ(uuid_of(ctx), uuid);
  }
}

TEST_F(Sharing, ARankWhoseDeviceFailsJoinsThoseOnTheNext) {
  dials().device_count = 2;
  Context second = rank_of(1, 2);
  fail_after(0, true);
  EXPECT_EQ(uuid_of(second), "simulated0");
  EXPECT_EQ(parts_of(second), 2);
  Context first = rank_of(0, 2);
  EXPECT_EQ(parts_of(first), 2);
}

TEST_F(Sharing, RanksThatEachSeeOneDeviceTellThemApartByUuid) {
  dials().device_count = 2;
  Context first = rank_of(0, 3, {{0}});
  EXPECT_EQ(parts_of(first), 3);  // The others may yet come to this one.
  Context second = rank_of(1, 3, {{0}});
  EXPECT_EQ(parts_of(second), 3);
  Context third = rank_of(2, 3, {{1}});
  EXPECT_EQ(parts_of(third), 1);
}

TEST_F(Sharing, ARankWaitsForOneThatIsStillOpeningItsDevice) {
  system::Roster other(rank_on_node(1, 2));
  const std::jthread opening([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    other.settle("another");
  });
  Context ctx = rank_of(0, 2);
  EXPECT_EQ(parts_of(ctx), 1);
}

TEST_F(Sharing, ARankWithNoDeviceTakesNoShare) {
  Context second = rank_of(1, 2, {{5}});
  EXPECT_EQ(uuid_of(second), "none");
  Context first = rank_of(0, 2);
  EXPECT_EQ(parts_of(first), 1);
}

TEST_F(Sharing, ARankThatCalibratesWaitsForAnotherAndTakesItsProfile) {
  const TemporaryFolder folder;
  const LaunchedAs launched(1, 2);
  Context ctx({.profile = folder.path() / "profile.json",
               .backend = BREAKEVEN_SIMULATED_BACKEND,
               .calibrate = Calibrate::on_demand});
  Profile profile{{{.identity = ctx.report().host.identity}},
                  {{.signature = engine_of(ctx).device_signature,
                    .name = "Simulated device 0",
                    .memory_bytes = dials().memory_bytes}}};
  invent_fast_device(profile.hosts[0], profile.devices[0]);

  cache::Measurements other(ctx.options().profile);
  std::promise<void> has_turn;
  const std::jthread other_rank([&] {
    const cache::Measurements::Turn turn = other.take_turn(0);
    has_turn.set_value();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    other.add(profile);
  });
  has_turn.get_future().wait();
  ctx.calibrate();
  const Decision decision = large_gemm(ctx);
  EXPECT_TRUE(ran_on(Mode::gpu, decision));
  EXPECT_EQ(ctx.report().host.blas, profile.hosts[0].blas);
}

}  // namespace
}  // namespace breakeven::testing

// What one client can and cannot do to a server, and to its other clients.
#include "remote/client.hpp"
#include "tests/offload/checks.hpp"
#include "tests/server/own_server.hpp"
#include "tests/support/text.hpp"

#include <breakeven/transfer.hpp>

#include <sys/wait.h>

#include <cstring>

namespace breakeven::testing {
namespace {

using namespace remote;

constexpr std::size_t block_bytes = std::size_t{1} << 20;

/// A client that writes its own commands.
struct RawClient {
  explicit RawClient(const Options& options, MemoryBudget budget = {.share = 0.5})
      : address(Address::of(options)), connection(address, visit(address, {.idle_seconds = 60})) {
    connection.await_prepared(Seconds(INFINITY));
    connection.ask(0, OpenCard{{}, 0, budget});
  }

  std::byte* allocate(std::size_t bytes = block_bytes) {
    return connection.ask(0, Allocate{{}, MemorySpace::device, bytes}).data;
  }

  void synchronize(std::size_t queue = 1) {
    connection.await_reached(queue, connection.post(queue, Record{}));
  }

  Address address;
  Connection connection;
};

class Clients : public ServerTest {
 protected:
  static bool holds_nothing() {
    return mentions(running_servers().at(0).description, {"0.00 KiB"});
  }
};

TEST_F(Clients, ABadCommandEndsItsOwnConnectionAndNothingElse) {
  Context bystander(served_options());
  ASSERT_TRUE(bystander.start_device());
  const pid_t first = server();
  RawClient owner(served_options());
  std::byte* const anothers = owner.allocate();
  using Fault = std::function<void(Connection&, std::byte * own)>;
  const auto posting = [](std::size_t queue,
                          const std::function<Command(std::byte*)>& make) -> Fault {
    return [=](Connection& connection, std::byte* own) { connection.post(queue, make(own)); };
  };
  const auto square = [](Routine routine, std::byte* data, Index n) {
    return Call{
        .routine = routine, .m = n, .n = n, .k = n, .a = {data, n}, .b = {data, n}, .c = {data, n}};
  };
  const std::vector<Fault> faults{
      posting(1,
              [](std::byte* own) {
                return Zero{own + 1, block_bytes};
              }),
      posting(1,
              [&](std::byte*) {
                return Zero{anothers, 8};
              }),
      posting(0, [&](std::byte*) { return Release{anothers}; }),
      posting(0,
              [](std::byte* own) {
                return Zero{own, 8};
              }),
      posting(0,
              [](std::byte*) {
                return OpenCard{{}, 99};
              }),
      posting(1,
              [](std::byte* own) {
                return CopyRuns{Direction::down, {own, 8, own, 8, 8}};
              }),
      posting(1, [&](std::byte* own) { return Launch{square(Routine::gemm, own, 363)}; }),
      posting(1, [&](std::byte* own) { return Launch{square(Routine::gemm, own, -1)}; }),
      posting(1, [&](std::byte* own) { return Launch{square(Routine::potrf, own, 8)}; }),
      posting(1,
              [](std::byte*) {
                return WaitFor{most_queues, 1};
              }),
      posting(1,
              [](std::byte*) {
                return Elapsed{{}, 5, 6};
              }),
      [](Connection& connection, std::byte*) {
        Queue& queue = connection.board()->queues[2];
        queue.ring[1].fill(~std::uint64_t{0});
        queue.posted = 1;
      },
      [](Connection& connection, std::byte*) { connection.board()->queues[2].posted = 1 << 30; }};
  for (const Fault& fault : faults) {
    SCOPED_TRACE(&fault - faults.data());
    RawClient client(served_options());
    fault(client.connection, client.allocate());
    try {
      client.connection.post(3, Record{});
      client.connection.await_hang_up();
      client.connection.check_server();
      ADD_FAILURE() << "it is still served";
    } catch (const DeviceError& error) {
      EXPECT_TRUE(mentions(error.what(), {"has ended the connection"}));
    }
    EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(bystander, {})));
  }
  owner.connection.post(1, Zero{anothers, block_bytes});
  owner.synchronize();
  EXPECT_EQ(server(), first);
}

TEST_F(Clients, OneOfAnotherBuildIsTurnedAway) {
  const Address address = Address::of(served_options());
  Connection connection(address, visit(address, {.build = {"breakeven_protocol_00000000"}}));
  try {
    connection.await_welcome(Seconds(INFINITY));
    ADD_FAILURE() << "it was welcome";
  } catch (const DeviceError& error) {
    EXPECT_TRUE(mentions(error.what(), {"another build"}));
  }
  EXPECT_TRUE(connection.was_refused());
}

TEST_F(Clients, ShareOneBudgetAndHearWhenAnotherIsShort) {
  const MemoryBudget budget{.bytes = 3 * block_bytes};
  EXPECT_THROW(RawClient(served_options(), budget).allocate(4 * block_bytes), OutOfMemory);
  Client first(Address::of(served_options()), 0, budget);
  ASSERT_FALSE(first.device_names().empty());
  const auto device = first.open(0);
  std::byte* const held = device->allocate(MemorySpace::device, 2 * block_bytes);
  EXPECT_FALSE(device->is_memory_wanted());
  RawClient second(served_options(), budget);
  EXPECT_THROW(second.allocate(2 * block_bytes), OutOfMemory);
  EXPECT_TRUE(device->is_memory_wanted());
  device->release(MemorySpace::device, held);
  EXPECT_TRUE(eventually(holds_nothing));
  EXPECT_NE(second.allocate(2 * block_bytes), nullptr);
}

TEST_F(Clients, OneThatIsKilledInMidTransferLeavesNothingAndHarmsNobody) {
  servers_dials().longest_delay_us = 2000;
  Context bystander(served_options());
  for (int round = 0; round < 4; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      Client client(Address::of(served_options()), 0, {.share = 0.5});
      static_cast<void>(client.device_names());
      const auto device = client.open(0);
      const auto stream = device->make_stream();
      std::byte* const slot = device->allocate(MemorySpace::pinned, 8 * block_bytes);
      std::byte* const data = device->allocate(MemorySpace::device, 8 * block_bytes);
      for (int copy = 0; copy < 100; ++copy) {
        stream->download({slot, 0, data, 0, 8 * block_bytes});
      }
      stream->record(*device->make_event(false));
      static_cast<void>(std::raise(SIGKILL));
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(WTERMSIG(status), SIGKILL);
  }
  EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(bystander, {})));
  release_cached_memory(bystander);
  EXPECT_TRUE(eventually(holds_nothing));
}

TEST_F(Clients, AFailureSticksToItsStreamAndToAllThatWaitsForIt) {
  if (tests_cuda()) {
    GTEST_SKIP() << "only the simulated device fails on demand";
  }
  RawClient client(served_options());
  Connection& connection = client.connection;
  std::byte* const data = client.allocate();
  client.synchronize(1);
  client.synchronize(2);
  servers_dials().fail_at = servers_dials().calls.load();
  // They are posted together, since nothing is taken once the failure is known.
  Queue& queue = connection.board()->queues[1];
  const Mark behind = queue.posted + 2;
  queue.ring.at(behind - 1) = encode(Zero{data, 8});
  queue.ring.at(behind) = encode(Record{});
  queue.posted = behind;
  connection.post(2, WaitFor{1, behind});
  EXPECT_THROW(client.synchronize(2), DeviceError);
  EXPECT_THROW(static_cast<void>(connection.has_reached(1, behind)), DeviceError);
  EXPECT_THROW(client.synchronize(1), DeviceError);
  EXPECT_NO_THROW(client.synchronize(3));
}

TEST_F(Clients, ALongKernelHoldsUpNeitherAnotherClientNorItsOwnOtherStreams) {
  if (tests_cuda()) {
    GTEST_SKIP() << "only the simulated device can be held";
  }
  RawClient slow(served_options());
  std::byte* const data = slow.allocate();
  servers_dials().seconds_per_flop[0] = 1000;
  const Call product{.m = 1, .n = 1, .k = 1, .a = {data}, .b = {data}, .c = {data + 8}};
  slow.connection.post(1, Launch{product});
  // This one blocks a thread of the server until the kernel has ended.
  const Mark scan = slow.connection.post(1, Scan{{}, true, ScalarType::d, data, 1});
  ASSERT_TRUE(eventually([&] { return slow.connection.board()->queues[1].executed == scan - 1; }));
  slow.synchronize(2);
  RawClient(served_options()).synchronize();
  EXPECT_LT(slow.connection.board()->queues[1].executed, scan);
}

TEST_F(Clients, AKernelThatFaultsCostsOneRedoAndTheNextCallGetsANewServer) {
  if (!tests_cuda()) {
    GTEST_SKIP() << "the sweeps of faults have this for the simulated device";
  }
  Context bystander(served_options());
  ASSERT_TRUE(ran_on(Mode::gpu, check_gesv(bystander, {})));
  const pid_t first = server();
  Client client(Address::of(served_options()), 0, {.share = 0.5});
  ASSERT_FALSE(client.device_names().empty());
  const auto device = client.open(0);
  const auto stream = device->make_stream();
  std::byte* const slot = device->allocate(MemorySpace::pinned, block_bytes);
  std::byte* const data = device->allocate(MemorySpace::device, block_bytes);
  const Index far_row = INT32_MAX;
  std::memcpy(slot, &far_row, sizeof far_row);
  stream->upload({data, 0, slot, 0, sizeof far_row});
  EXPECT_THROW(
      {
        device->make_kernels(*stream)->swap_rows(ScalarType::z, {data + 256, 1}, 1, {data}, 1);
        stream->synchronize();
      },
      DeviceError);
  EXPECT_TRUE(ran_on(Mode::gpu, check_gesv(bystander, {})));
  EXPECT_NE(server(), first);
}

}  // namespace
}  // namespace breakeven::testing

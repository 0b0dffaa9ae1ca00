#include "tests/offload/route_test.hpp"

#include <breakeven/transfer.hpp>

#include <future>

namespace breakeven::testing {
namespace {

using Async = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Async, ::testing::ValuesIn(routes), ::testing::PrintToStringParamName());

template <class A>
concept StartsGemm = requires(Context& ctx, A&& a, MatrixView<double> c) {
  gemm_async(ctx, 1, std::forward<A>(a), c, 0, c);
};

static_assert(StartsGemm<MatrixView<double>> && StartsGemm<const Resident<double>&>);
static_assert(!StartsGemm<Resident<double>> && !StartsGemm<const Resident<double>>);

constexpr Index side = 20;

TEST_P(Async, IndependentCallsAllFinish) {
  const Dense a0 = random_matrix<float>(side, side, 1);
  const TestMatrix<float> a(a0);
  std::vector<TestMatrix<float>> results(12, TestMatrix<float>(Dense(side, side)));
  std::vector<Future> futures;
  futures.reserve(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    futures.push_back(gemm_async(context(), static_cast<float>(i + 1), a.view(), a.view(), 0,
                                 results[i].view(), {mode()}));
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_TRUE(ran_on(mode(), futures[i].get()));
    EXPECT_TRUE(futures[i].ready());
    EXPECT_TRUE(results[i].holds(static_cast<double>(i + 1) * (a0 * a0), 100));
  }
}

TEST_P(Async, DependentCallsKeepTheirOrderAndSoDoPlainOnes) {
  const TestMatrix<double> unit(identity(side));
  Resident<double> x = Resident<double>::copy_of(unit.view());
  TestMatrix<double> y(Dense(side, side));
  std::vector<Future> futures;
  for (int round = 0; round < 10; ++round) {
    futures.push_back(gemm_async(context(), 2, x, unit.view(), 0, y.view(), {mode()}));
    futures.push_back(solve_async(context(), unit.view(), y.view(), x, {.mode = mode()}));
  }
  EXPECT_EQ(x.read()(side - 1, side - 1), 1024);
  futures.push_back(gemm_async(context(), 1, x, x, 0, y.view(), {mode()}));
  gemm(context(), 1, unit.view(), unit.view(), 1, y.view(), {mode()});
  EXPECT_TRUE(y.holds((1024.0 * 1024 + 1) * identity(side), 0));
}

TEST_P(Async, ErrorsArriveThroughTheFutureAndReachWhatDependsOnIt) {
  const TestMatrix<double> ones(Dense(side, side, 1));
  TestMatrix<double> x(Dense(side, side, 7));
  TestMatrix<double> y(Dense(side, side, 7));
  Future singular = solve_async(context(), ones.view(), ones.view(), x.view(), {.mode = mode()});
  singular.wait();
  Future dependent = gemm_async(context(), 1, x.view(), ones.view(), 0, y.view(), {mode()});
  EXPECT_THROW(dependent.get(), SingularMatrix);
  EXPECT_THROW(singular.get(), SingularMatrix);
  EXPECT_TRUE(x.unchanged() && y.unchanged());
  EXPECT_NO_THROW(gemm_async(context(), 1, x.view(), ones.view(), 0, y.view()).get());
  for (const auto a :
       {ones.view().block(0, 0, 3, 3), col_major<const double>(nullptr, side, side)}) {
    Future invalid = gemm_async(context(), 1, a, ones.view(), 0, y.view());
    EXPECT_THROW(invalid.get(), InvalidArgument);
  }
  EXPECT_THROW(Future().get(), InvalidArgument);
}

TEST_P(Async, AnInvalidCallFailsItsReadersUntilItsOutputIsOverwritten) {
  const TestMatrix<double> ones(Dense(side, side, 1));
  TestMatrix<double> x(Dense(side, side, 7));
  TestMatrix<double> y(Dense(side, side, 7));
  const auto read_x = [&] { gemm_async(context(), 1, x.view(), ones.view(), 0, y.view()).get(); };
  const Future invalid = gemm_async(context(), 1, x.view(), ones.view(), 0, x.view());
  EXPECT_THROW(read_x(), InvalidArgument);
  EXPECT_TRUE(y.unchanged());
  gemm(context(), 1, ones.view(), ones.view(), 0, x.view(), {mode()});
  read_x();
  EXPECT_TRUE(y.holds(Dense(side, side, side * side), 0));
}

TEST(AsyncCalls, MayOutliveTheirContext) {
  const TestMatrix<double> ones(Dense(side, side, 1));
  TestMatrix<double> c(Dense(side, side));
  Future future;
  {
    Context ctx(forced_options());
    future = gemm_async(ctx, 1, ones.view(), ones.view(), 0, c.view());
  }
  future.get();
  EXPECT_TRUE(c.holds(Dense(side, side, side), 0));
}

using DeviceViews = RouteTest;
// A served Context has none.
INSTANTIATE_TEST_SUITE_P(, DeviceViews, ::testing::ValuesIn(routes.begin(), routes.end() - 1),
                         ::testing::PrintToStringParamName());

TEST_P(DeviceViews, AreOperandsOnEitherSide) {
  const Dense a0 = positive_definite_matrix<double>(side, 1);
  TestMatrix<double> host(a0);
  const DeviceBuffer<double> a(context(), side, side);
  const DeviceBuffer<double> c(context(), side, side);
  upload(host.view(), a).wait();
  upload(host.view(), c).wait();
  const auto top = c.view().block(0, 0, 5, side);
  EXPECT_TRUE(ran_on(mode(), gemm(context(), 2, a.view().transposed().block(0, 0, 5, side),
                                  host.view(), 0, top, {mode()})));
  EXPECT_TRUE(
      ran_on(mode(), solve_in_place(context(), a.view(), top.transposed(), {.mode = mode()})));
  download(c, host.view()).wait();
  EXPECT_TRUE(host.holds(
      Dense::generate(side, side, [&](Index i, Index j) { return (i < 5 ? 2.0 : 1.0) * a0(i, j); }),
      norm(a0)));
}

TEST_P(DeviceViews, OfHostMemoryAreRefused) {
  TestMatrix<double> a(identity(side));
  EXPECT_THROW(potrf(context(), a.view().in(MemorySpace::device), {.mode = mode()}),
               InvalidArgument);
  EXPECT_TRUE(a.unchanged());
}

using ForeignStreams = SimulatorTest;

TEST_F(ForeignStreams, ACallWaitsForWhatWasQueuedWhenItWasMade) {
  Options options = forced_options();
  options.backend = BREAKEVEN_SIMULATED_BACKEND;
  Context ctx(options);
  const DeviceBuffer<double> a(ctx, 1, 1);
  const PinnedBuffer<double> b(ctx, 1, 1);
  std::array<std::promise<void>, 2> producers;
  std::array<ForeignStream, 2> streams{producers[0].get_future(), producers[1].get_future()};
  double c = 0;
  Future future = gemm_async(ctx, 1, a.view().after(streams.data()), b.view().after(&streams[1]), 0,
                             col_major(&c, 1, 1));
  for (const auto& [memory, producer] :
       {std::pair{a.data(), producers.data()}, std::pair{b.data(), &producers[1]}}) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_FALSE(future.ready());
    *memory = 3;
    producer->set_value();
  }
  future.get();
  EXPECT_EQ(c, 9);
}

}  // namespace
}  // namespace breakeven::testing

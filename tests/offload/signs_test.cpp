// The signs and phases of vectors, and the order of a general matrix's eigenvalues.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/support/contexts.hpp"

#include <breakeven/batched.hpp>
#include <breakeven/transfer.hpp>

namespace breakeven::testing {
namespace {

using CanonicalSigns = DeviceTest;

/// Everything from svd, eigh and eig that two libraries may choose differently.
template <Scalar T>
std::vector<Dense> choices_of(Context& ctx, Index n, Mode mode, Layout layout) {
  using Complex = std::complex<Real<T>>;
  const Index m = n + 18;
  const TestMatrix<T> tall(random_matrix<T>(m, n, 1));
  const TestMatrix<T> general(random_matrix<T>(n, n, 3));
  const TestMatrix<T> hermitian(positive_definite_matrix<T>(n, 2));
  TestMatrix<T> u(Dense(m, n), layout);
  TestMatrix<T> vh(Dense(n, n), layout);
  TestMatrix<T> vectors(Dense(n, n), layout);
  TestMatrix<Complex> general_vectors(Dense(n, n), layout);
  std::vector<Real<T>> values(n);
  std::vector<Complex> general_values(n);
  std::vector<Complex> values_alone(n);
  EXPECT_TRUE(ran_on(mode, svd(ctx, tall.view(), u.view(), values, vh.view(), {mode})));
  EXPECT_TRUE(ran_on(mode, eigh(ctx, hermitian.view(), values, vectors.view(), {.mode = mode})));
  EXPECT_TRUE(
      ran_on(mode, eig(ctx, general.view(), general_values, general_vectors.view(), {mode})));
  EXPECT_TRUE(ran_on(mode, eig(ctx, general.view(), values_alone, {mode})));
  return {u.values(),
          vh.values(),
          vectors.values(),
          general_vectors.values(),
          Dense::of(col_major(general_values.data(), n, 1)),
          Dense::of(col_major(values_alone.data(), n, 1))};
}

template <Scalar T>
void expect_same_choices(Context& ctx, Index n) {
  const std::vector<Dense> expected = choices_of<T>(ctx, n, Mode::cpu, by_columns);
  for (const Layout layout : {by_columns, by_rows, {.home = Home::resident, .context = &ctx}}) {
    const std::vector<Dense> found = choices_of<T>(ctx, n, Mode::gpu, layout);
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_LT(norm(found[i] + -1.0 * expected[i]), 1e-9) << "result " << i << ", " << layout;
    }
  }
}

/// The first element of nearly the largest magnitude in a column.
Number anchor_of(const Dense& vectors, Index col) {
  double largest = 0;
  for (Index i = 0; i < vectors.rows(); ++i) {
    largest = std::max(largest, std::norm(vectors(i, col)));
  }
  Index row = 0;
  while (std::norm(vectors(row, col)) <= 0.9743 * largest) {
    ++row;
  }
  return vectors(row, col);
}

void expect_positive_anchors(const Dense& vectors) {
  for (Index j = 0; j < vectors.cols(); ++j) {
    EXPECT_EQ(anchor_of(vectors, j), std::abs(anchor_of(vectors, j))) << "vector " << j;
  }
}

TEST_F(CanonicalSigns, AreTheSameOnBothSidesByDefault) {
  expect_same_choices<double>(forced_context(), 100);
}

TEST_F(CanonicalSigns, AreTheSameAtAnySizeOnRequest) {
  Options options = forced_options();
  options.signs = Signs::canonical;
  Context ctx(options);
  expect_same_choices<double>(ctx, 12);
  expect_same_choices<std::complex<double>>(ctx, 12);
}

TEST_F(CanonicalSigns, ReachTheProgramsOwnDeviceMemory) {
  constexpr Index n = 100;
  Context& ctx = forced_context();
  const TestMatrix<double> a(positive_definite_matrix<double>(n, 2));
  DeviceBuffer<double> on_device(ctx, n, n);
  std::vector<double> values(n);
  EXPECT_TRUE(ran_on(Mode::gpu, eigh(ctx, a.view(), values, on_device.view())));
  TestMatrix<double> vectors(Dense(n, n));
  download(on_device, vectors.view()).wait();
  expect_positive_anchors(vectors.values());
}

TEST_F(CanonicalSigns, ReachEachItemOfALargeBatch) {
  constexpr Index n = 5;
  constexpr Index count = 300;
  const TestMatrix<double> a(random_matrix<double>(n, n * count, 1), {.padding = 0});
  for (const Mode mode : {Mode::cpu, Mode::gpu}) {
    TestMatrix<double> vectors(Dense(n, n * count), {.padding = 0});
    std::vector<double> values(n * count);
    eigh_batched(forced_context(), BatchView(col_major(a.view().data(), n, n), count), values,
                 BatchView(col_major(vectors.view().data(), n, n), count), {.mode = mode});
    expect_positive_anchors(vectors.values());
  }
}

}  // namespace
}  // namespace breakeven::testing

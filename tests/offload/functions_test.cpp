#include "tests/offload/route_test.hpp"

#include <cmath>
#include <numeric>

namespace breakeven::testing {
namespace {

class Functions : public RouteTest {
 protected:
  static constexpr Index n = 37;

  static std::vector<Layout> layouts() {
    return {by_columns, by_rows, {.home = Home::device_only, .context = &context()}};
  }

  /// Its eigenvalues lie within about 0.8 of `centre`.
  template <class T>
  static Dense around(double centre, Index order, int seed) {
    const double radius = 1 / std::sqrt(static_cast<double>(order));
    return TestMatrix<T>(radius * random_matrix<T>(order, order, seed) + centre * identity(order),
                         by_columns)
        .values();
  }

  template <class T>
  static void check_functions(const Layout& layout) {
    const Dense x0 = around<T>(1.5, n, 1);
    const TestMatrix<T> a(x0 * x0, layout);
    TestMatrix<T> x(identity(n), layout);
    TestMatrix<T> y(identity(n), layout);
    EXPECT_TRUE(ran_on(mode(), sqrtm(context(), a.view(), x.view(), {mode()})));
    EXPECT_TRUE(x.holds(x0, 20 * norm(x0)));
    EXPECT_TRUE(ran_on(mode(), logm(context(), a.view(), x.view(), {mode()})));
    EXPECT_TRUE(ran_on(mode(), expm(context(), x.view(), y.view(), {mode()})));
    EXPECT_TRUE(y.holds(a.values(), 40 * norm(a.values())));
    EXPECT_TRUE(a.unchanged());
  }

  template <class T>
  static void check_equations(const Layout& layout) {
    constexpr Index cols = 50;
    const Dense a0 = around<T>(-1.5, n, 1);
    const Dense b0 = around<T>(-2, cols, 2);
    const Dense x0 = random_matrix<T>(n, cols, 3);
    const Dense y0 = random_matrix<T>(n, n, 4);
    const TestMatrix<T> a(a0, layout);
    const TestMatrix<T> b(b0, by_columns);
    const TestMatrix<T> p(a0 * x0 + x0 * b0, layout);
    const TestMatrix<T> q(a0 * y0 + y0 * adjoint(a0), by_rows);
    TestMatrix<T> x(0.0 * x0, layout);
    TestMatrix<T> y(0.0 * y0, layout);
    EXPECT_TRUE(ran_on(
        mode(), solve_sylvester(context(), a.view(), b.view(), p.view(), x.view(), {mode()})));
    EXPECT_TRUE(x.holds(x0, 20 * norm(x0)));
    EXPECT_TRUE(ran_on(mode(), solve_lyapunov(context(), a.view(), q.view(), y.view(), {mode()})));
    EXPECT_TRUE(y.holds(y0, 20 * norm(y0)));
    EXPECT_TRUE(a.unchanged() && b.unchanged() && p.unchanged() && q.unchanged());
  }
};
INSTANTIATE_TEST_SUITE_P(, Functions, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

TEST_P(Functions, RootsLogarithmsAndEquationsTakeEveryTypeAndLayout) {
  for (const Layout& layout : layouts()) {
    check_functions<std::complex<double>>(layout);
    check_equations<double>(layout);
  }
  check_functions<float>(by_columns);
  check_functions<double>(by_rows);
  check_equations<std::complex<float>>(by_rows);
}

TEST_P(Functions, WhatTheIterationsCannotReachIsSolvedByTheHost) {
  const Dense unstable = around<double>(0.1, n, 5);
  const Dense x0 = random_matrix<double>(n, n, 6);
  const TestMatrix<double> a(unstable, by_columns);
  const TestMatrix<double> q(unstable * x0 + x0 * adjoint(unstable), by_columns);
  TestMatrix<double> x(identity(n), by_columns);
  EXPECT_EQ(solve_lyapunov(context(), a.view(), q.view(), x.view(), {mode()}).side, Side::cpu);
  EXPECT_LT(norm(x.values() + -1.0 * x0), 1e-9 * norm(x0));

  // Rounding leaves the zero eigenvalues of a covariance on either side of zero.
  const Dense thin = random_matrix<double>(n, 5, 7);
  const TestMatrix<double> singular(thin * adjoint(thin), by_columns);
  EXPECT_EQ(sqrtm(context(), singular.view(), x.view(), {mode()}).side, Side::cpu);
  EXPECT_TRUE(singular.holds(x.values() * x.values(), 40 * norm(singular.values())));

  const std::array<std::complex<double>, 4> negative{-4, 0, 1, 9};
  std::array<std::complex<double>, 4> root{};
  sqrtm(context(), col_major(negative.data(), 2, 2), col_major(root.data(), 2, 2), {mode()});
  EXPECT_LT(std::abs(root[0] - std::complex(0.0, 2.0)) + std::abs(root[3] - 3.0), 1e-14);
}

TEST_P(Functions, BadInputGetsATypedError) {
  std::array<double, 4> out{};
  const auto x = col_major(out.data(), 2, 2);
  const auto square = [](const std::array<double, 4>& a) { return col_major(a.data(), 2, 2); };
  const std::array<double, 4> one{1, 0, 0, 1};
  const std::array<double, 4> reflection{1, 0, 0, -1};
  const std::array<double, 4> nilpotent{0, 0, 1, 0};
  const std::array<double, 4> spoiled{1, 0, NAN, 1};
  Context& ctx = context();
  const FunctionOptions options{mode()};
  EXPECT_THROW(sqrtm(ctx, square(reflection), x, options), NoPrincipalValue);
  EXPECT_THROW(sqrtm(ctx, square(nilpotent), x, options), NoPrincipalValue);
  EXPECT_THROW(logm(ctx, square(reflection), x, options), NoPrincipalValue);
  EXPECT_THROW(logm(ctx, square(nilpotent), x, options), NoPrincipalValue);
  EXPECT_THROW(solve_lyapunov(ctx, square(reflection), square(one), x, options), SingularEquation);
  EXPECT_THROW(solve_sylvester(ctx, square(one), square(reflection), square(one), x, options),
               SingularEquation);
  EXPECT_THROW(expm(ctx, square(spoiled), x, options), NonFiniteInput);
  EXPECT_THROW(solve_sylvester(ctx, square(one), square(one), square(spoiled), x, options),
               NonFiniteInput);
  EXPECT_THROW(distances(ctx, square(one), square(spoiled), x, {.mode = mode()}), NonFiniteInput);
  EXPECT_THROW(sqrtm(ctx, col_major(one.data(), 1, 4), x, options), InvalidArgument);
  EXPECT_THROW(logm(ctx, x, x, options), InvalidArgument);
  EXPECT_THROW(distances(ctx, square(one), std::span(out)), InvalidArgument);
  for (const auto function : {expm<double>, sqrtm<double>, logm<double>}) {
    function(ctx, col_major(one.data(), 0, 0), col_major(out.data(), 0, 0), options);
  }
}

TEST_P(Functions, RoundingDoesNotHideThatThereIsNoAnswer) {
  constexpr Index order = 20;
  TestMatrix<double> x(identity(order), by_columns);
  const TestMatrix<double> one(identity(order), by_columns);
  for (int seed = 0; seed < (mode() == Mode::cpu ? 30 : 1); ++seed) {
    const Dense thin = random_matrix<double>(order, order - 1, seed);
    const Dense thinner = random_matrix<double>(order, order - 2, seed);
    const TestMatrix<double> singular(thin * adjoint(thin), by_columns);
    const TestMatrix<double> twice_negative(thinner * adjoint(thinner) + -1e-3 * identity(order));
    EXPECT_THROW(logm(context(), singular.view(), x.view(), {mode()}), NoPrincipalValue);
    EXPECT_THROW(sqrtm(context(), twice_negative.view(), x.view(), {mode()}), NoPrincipalValue);
    EXPECT_THROW(solve_lyapunov(context(), singular.view(), one.view(), x.view(), {mode()}),
                 SingularEquation);
  }
}

double distance(const Dense& a, Index i, const Dense& b, Index j, Metric metric) {
  const auto point = [&](const Dense& points, Index row) {
    std::vector<long double> u(points.cols());
    long double sum = 0;
    for (Index l = 0; l < points.cols(); ++l) {
      sum += u[l] = points(row, l).real();
    }
    for (long double& coordinate : u) {
      coordinate -= metric == Metric::correlation ? sum / points.cols() : 0;
    }
    return u;
  };
  const auto u = point(a, i);
  const auto v = point(b, j);
  std::array<long double, 5> sums{};
  auto& [uv, uu, vv, squares, magnitudes] = sums;
  for (std::size_t l = 0; l < u.size(); ++l) {
    uv += u[l] * v[l];
    uu += u[l] * u[l];
    vv += v[l] * v[l];
    squares += (u[l] - v[l]) * (u[l] - v[l]);
    magnitudes += std::abs(u[l] - v[l]);
  }
  return static_cast<double>(metric == Metric::euclidean           ? std::sqrt(squares)
                             : metric == Metric::squared_euclidean ? squares
                             : metric == Metric::city_block        ? magnitudes
                                                                   : 1 - uv / std::sqrt(uu * vv));
}

template <class T>
void check_distances(Context& ctx, const Layout& layout, const DistanceOptions& options) {
  constexpr Index m = 131;
  const TestMatrix<T> a(random_matrix<T>(m, 19, 1), layout);
  const TestMatrix<T> b(random_matrix<T>(70, 19, 2), by_columns);
  const auto between = [&](const Dense& x, const Dense& y) {
    return Dense::generate(x.rows(), y.rows(),
                           [&](Index i, Index j) { return distance(x, i, y, j, options.metric); });
  };
  const Dense expected = between(a.values(), b.values());
  TestMatrix<T> d(0.0 * expected, layout);
  EXPECT_TRUE(ran_on(*options.mode, distances(ctx, a.view(), b.view(), d.view(), options)));
  EXPECT_TRUE(d.holds(expected, 4 * norm(expected)));

  const Dense within = between(a.values(), a.values());
  std::vector<T> condensed(m * (m - 1) / 2);
  EXPECT_TRUE(ran_on(*options.mode, distances(ctx, a.view(), condensed, options)));
  double error = 0;
  for (Index i = 0, place = 0; i < m; ++i) {
    for (Index j = i + 1; j < m; ++j) {
      error = std::hypot(error, condensed[place++] / within(i, j).real() - 1);
    }
  }
  EXPECT_LT(error, 8 * m * std::numeric_limits<T>::epsilon());
}

TEST_P(Functions, DistancesTakeEveryMetricFormAndLayout) {
  for (const Metric metric : {Metric::euclidean, Metric::squared_euclidean, Metric::city_block,
                              Metric::cosine, Metric::correlation}) {
    SCOPED_TRACE(static_cast<int>(metric));
    check_distances<float>(context(), by_rows, {metric, mode()});
    check_distances<double>(context(), by_columns, {metric, mode()});
  }
  check_distances<double>(context(), layouts().back(), {.mode = mode()});
}

TEST_P(Functions, NearbyPointsFarFromTheOriginKeepTheirDigits) {
  const std::array<double, 6> points{1e12, 1e12, 1e12 + 3, 1e12 + 4, 7, 7};
  std::array<double, 1> near{};
  distances(context(), row_major(points.data(), 2, 2), near, {.mode = mode()});
  EXPECT_EQ(near[0], 5);
  distances(context(), row_major(points.data() + 2, 2, 2), near, {Metric::correlation, mode()});
  EXPECT_TRUE(std::isnan(near[0]));
}

using Distances = DeviceTest;

TEST_F(Distances, AResultLargerThanTheBudgetStreamsOut) {
  Options options = forced_options();
  options.device_memory = {.bytes = std::size_t{8} << 20};
  Context ctx(options);
  constexpr Index count = 1500;
  std::vector<double> line(count);
  std::iota(line.begin(), line.end(), 0);
  const auto points = col_major(std::as_const(line).data(), count, 1);
  std::vector<double> d(count * count);
  EXPECT_TRUE(ran_on(Mode::gpu, distances(ctx, points, points, row_major(d.data(), count, count))));
  Index wrong = 0;
  for (Index e = 0; e < count * count; ++e) {
    wrong += d[e] != std::abs(line[e / count] - line[e % count]) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace breakeven::testing

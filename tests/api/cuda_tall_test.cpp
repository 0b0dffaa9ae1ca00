// More rows than cuSOLVER's ormqr can count from the left.
#include "tests/support/contexts.hpp"

#include <random>

namespace breakeven::testing {
namespace {

class TallMatrices : public DeviceTest {
 protected:
  using Complex = std::complex<double>;
  static constexpr Index m = 9'000'000;

  TallMatrices() {
    std::minstd_rand engine(m);
    std::uniform_real_distribution<double> draw(-1, 1);
    std::ranges::generate(memory_, [&] { return Complex{draw(engine), draw(engine)}; });
  }

  std::vector<Complex> memory_ = std::vector<Complex>(2 * m);
  MatrixView<Complex> a_ = col_major(memory_.data(), m, 2);
};

TEST_F(TallMatrices, AreDecomposedOnTheDevice) {
  std::vector<Complex> left(2 * m);
  std::array<Complex, 4> right{};
  std::array<double, 2> values{};
  const auto u = col_major(left.data(), m, 2);
  const auto vh = col_major(right.data(), 2, 2);
  ASSERT_TRUE(ran_on(Mode::gpu, svd(forced_context(), a_, u, std::span<double>(values), vh)));
  double worst = 0;
  for (Index j = 0; j < 2; ++j) {
    for (Index i = 0; i < m; ++i) {
      const Complex product = u(i, 0) * values[0] * vh(0, j) + u(i, 1) * values[1] * vh(1, j);
      worst = std::max(worst, std::abs(product - a_(i, j)));
    }
  }
  EXPECT_LT(worst, 1e-10);
}

TEST_F(TallMatrices, AreFittedOnTheDevice) {
  const std::array<Complex, 2> truth{Complex{3, -1}, Complex{0.5, 2}};
  std::vector<Complex> b(m);
  for (Index i = 0; i < m; ++i) {
    b[i] = a_(i, 0) * truth[0] + a_(i, 1) * truth[1];
  }
  for (const bool minimum_norm : {false, true}) {
    std::array<Complex, 2> x{};
    const Fit fit = least_squares(forced_context(), a_, col_major(b.data(), m, 1),
                                  col_major(x.data(), 2, 1), {.minimum_norm = minimum_norm});
    EXPECT_TRUE(ran_on(Mode::gpu, fit.decision));
    EXPECT_LT(std::abs(x[0] - truth[0]) + std::abs(x[1] - truth[1]), 1e-11);
  }
}

}  // namespace
}  // namespace breakeven::testing

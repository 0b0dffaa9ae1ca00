// Principal component analysis of an Eigen matrix, as pca.py does it.
// Usage: example_pca [ROWS COLUMNS]
#include <breakeven/eigen.hpp>

#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <random>

namespace be = breakeven;
using Eigen::MatrixXd;

int main(int argc, char** argv) {
  const long rows = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 50000;
  const long columns = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 4000;
  if (columns < 10 || rows < columns) {
    std::cerr << "There must be at least 10 COLUMNS, and as many ROWS\n";
    return 2;
  }

  // Noise, and five hidden factors of falling strength.
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  MatrixXd data = MatrixXd::Random(rows, columns) / 2;
  for (int factor = 0; factor < 5; ++factor) {
    const Eigen::VectorXd scores =
        Eigen::VectorXd::NullaryExpr(rows, [&] { return normal(random); });
    data.middleCols(factor * (columns / 10), columns / 10).colwise() += scores / (factor + 1);
  }
  data.rowwise() -= data.colwise().mean().eval();

  be::Context ctx;
  const auto [u, s, components] = be::svd(ctx, data);

  std::cout << std::fixed << std::setprecision(2);
  for (int i = 0; i < 3; ++i) {
    std::cout << "component " << i + 1 << " explains " << 100 * s[i] * s[i] / s.squaredNorm()
              << "% of the variance\n";
  }
  const be::Statistics totals = ctx.statistics();
  std::cout << "calls on the CPU: " << totals.cpu_calls << ", on the GPU: " << totals.gpu_calls
            << '\n';
  return (data * components.row(0).transpose()).isApprox(s[0] * u.col(0), 1e-9) ? 0 : 1;
}

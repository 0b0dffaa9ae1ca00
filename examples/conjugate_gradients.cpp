// Kernel ridge regression by preconditioned conjugate gradients, on plain Eigen matrices. Each step
// reads the whole kernel matrix, which stays on the GPU because it does not change.
// Usage: example_conjugate_gradients [SAMPLES]
#include <breakeven/eigen.hpp>

#include <iostream>
#include <string>

namespace be = breakeven;

int main(int argc, char** argv) try {
  const Eigen::Index n = argc > 1 ? std::stol(argv[1]) : 12000;
  const Eigen::Index landmarks = n / 100 + 1;
  constexpr double ridge = 1e-2;
  be::Context ctx;

  const Eigen::MatrixXd points = Eigen::MatrixXd::Random(6, n);
  const Eigen::VectorXd targets = (3 * points.colwise().sum().transpose()).array().sin();
  Eigen::MatrixXd kernel(n, n);
  for (Eigen::Index j = 0; j < n; ++j) {
    kernel.col(j) = (-(points.colwise() - points.col(j)).colwise().squaredNorm()).array().exp();
  }

  // Nyström's approximation from the first columns, inverted by Woodbury's identity.
  const Eigen::MatrixXd columns = kernel.leftCols(landmarks);
  const be::Cholesky inner(
      ctx, ridge * columns.topRows(landmarks) + be::multiply(ctx, columns.transpose(), columns));
  const auto precondition = [&](const Eigen::VectorXd& r) -> Eigen::VectorXd {
    return (r - columns * inner.solve(columns.transpose() * r)) / ridge;
  };

  Eigen::VectorXd weights = Eigen::VectorXd::Zero(n);
  Eigen::VectorXd residual = targets;
  Eigen::VectorXd direction = precondition(residual);
  double rho = residual.dot(direction);
  int steps = 0;
  for (; residual.norm() > 1e-8 * targets.norm() && steps < n; ++steps) {
    Eigen::VectorXd image = direction;
    be::symv(ctx, 1, kernel, direction, ridge, image);
    const double length = rho / direction.dot(image);
    weights += length * direction;
    residual -= length * image;
    const Eigen::VectorXd preconditioned = precondition(residual);
    const double earlier = std::exchange(rho, residual.dot(preconditioned));
    direction = preconditioned + (rho / earlier) * direction;
  }

  const double error = (kernel * weights + ridge * weights - targets).norm() / targets.norm();
  const be::Statistics totals = ctx.statistics();
  std::cout << steps << " steps to a residual of " << error << ", with " << totals.gpu_calls
            << " calls on the GPU\n";
  return error < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

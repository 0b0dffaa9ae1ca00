// Fits a logistic regression by iteratively reweighted least squares, with the data matrix
// resident. Usage: example_logistic_regression [ROWS COLUMNS]. BREAKEVEN_MODE=cpu runs the same
// code on the host.
#include <breakeven/eigen.hpp>
#include <breakeven/transfer.hpp>

#include <chrono>
#include <future>
#include <iostream>
#include <random>

namespace be = breakeven;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

MatrixXd random_features(be::Index rows, be::Index cols) {
  MatrixXd x(rows, cols);
  const unsigned threads = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<void>> team;
  team.reserve(threads);
  for (unsigned member = 0; member < threads; ++member) {
    team.push_back(std::async(std::launch::async, [&, member] {
      for (be::Index j = member; j < cols; j += threads) {
        std::mt19937_64 bits(j);
        std::generate_n(x.col(j).data(), rows, [&] {
          return static_cast<double>(static_cast<std::int64_t>(bits())) * 0x1p-63;
        });
      }
    }));
  }
  team.clear();
  return x;
}

VectorXd probabilities(be::Context& ctx, be::MatrixView<const double> x, const VectorXd& beta) {
  VectorXd odds(x.rows());
  be::gemv(ctx, 1, x, be::view(beta), 0, be::view(odds));
  return 1 / (1 + (-odds.array()).exp());
}

VectorXd fit(be::Context& ctx, const MatrixXd& features, const VectorXd& labels) {
  const auto x = be::Resident<const double>::borrowing(be::view(features));
  VectorXd beta = VectorXd::Zero(x.cols());
  VectorXd step(x.cols());
  MatrixXd hessian(x.cols(), x.cols());
  VectorXd p = VectorXd::Constant(x.rows(), 0.5);
  for (int iteration = 1; iteration <= 25; ++iteration) {
    const VectorXd weights = p.array() * (1 - p.array());
    const VectorXd residuals = labels - p;
    const be::Decision decision =
        be::gram(ctx, x, {weights.data(), static_cast<std::size_t>(weights.size())},
                 be::view(hessian), {be::Triangle::lower});
    be::gemv(ctx, 1, x.transposed(), be::view(residuals), 0, be::view(step));
    be::solve_in_place(ctx, hessian, step, {be::Structure::positive_definite});
    beta += step;
    std::cout << "iteration " << iteration << ", step " << step.norm() << ", gram on the "
              << decision << '\n';
    if (step.norm() < 1e-6 * beta.norm()) {
      break;
    }
    p = probabilities(ctx, x, beta);
  }
  return beta;
}

}  // namespace

int main(int argc, char** argv) try {
  const be::Index rows = argc > 2 ? std::stol(argv[1]) : 500'000;
  const be::Index cols = argc > 2 ? std::stol(argv[2]) : 2'000;
  if (cols < 1 || rows < 20 * cols) {
    throw be::InvalidArgument("give at least one column, and 20 times as many rows");
  }
  be::Context ctx;
  ctx.calibrate({.routines = {"dgram", "dgemv"}, .only_missing = true});

  const MatrixXd x = random_features(rows, cols);
  const VectorXd truth = VectorXd::LinSpaced(cols, -1, 1).normalized() * 3;
  const VectorXd draws = (VectorXd::Random(rows).array() + 1) / 2;
  const VectorXd labels =
      (draws.array() < probabilities(ctx, be::view(x), truth).array()).cast<double>();

  const std::size_t before = be::transfer_statistics(ctx).uploads.staged_bytes;
  const auto start = std::chrono::steady_clock::now();
  const VectorXd beta = fit(ctx, x, labels);
  const be::Seconds seconds = std::chrono::steady_clock::now() - start;
  const auto uploaded =
      static_cast<double>(be::transfer_statistics(ctx).uploads.staged_bytes - before);
  const double agreement = beta.normalized().dot(truth.normalized());
  std::cout << "fitted in " << seconds.count() << " s, uploading "
            << uploaded / 8 / static_cast<double>(x.size())
            << " times the size of X; the cosine with the true coefficients is " << agreement
            << '\n';
  return agreement > 0.8 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

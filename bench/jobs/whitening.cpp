// The C++ API: whitens a sample by the eigenvectors of its covariance, and checks the new one.
#include "stopwatch.hpp"

#include <breakeven/breakeven.hpp>

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace be = breakeven;

int main() try {
  JobStopwatch stopwatch;
  be::Context ctx;
  stopwatch.pause();

  constexpr be::Index samples = 14000;
  constexpr be::Index features = 3300;
  std::vector<double> data(samples * features);
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): every run gets one sample.
  for (double& value : data) {
    value = static_cast<double>(random()) / std::minstd_rand::max() - 0.5;
  }
  std::vector<double> white(data.size());
  std::vector<double> covariance(features * features);
  std::vector<double> axes(covariance.size());
  std::vector<double> variances(features);
  const auto x = be::row_major(data.data(), samples, features);
  const auto w = be::row_major(white.data(), samples, features);
  const auto c = be::row_major(covariance.data(), features, features);
  const auto v = be::row_major(axes.data(), features, features);

  be::gemm(ctx, 1.0 / samples, x.transposed(), x, 0, c);
  be::eigh(ctx, c, std::span(variances), v);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i] /= std::sqrt(variances[i % features]);
  }
  be::gemm(ctx, 1, x, v, 0, w);
  be::gemm(ctx, 1.0 / samples, w.transposed(), w, 0, c);
  stopwatch.finish(variances.back() * std::accumulate(covariance.begin(), covariance.end(), 0.0));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Newton-Schulz iteration for an inverse, x = 2 x - x a x, on resident matrices and by hand.
#include "bench/peers.hpp"

#include <fmt/core.h>

#include <cmath>

namespace breakeven::bench {
namespace {

constexpr int iterations = 20;

class HandWritten {
 public:
  explicit HandWritten(Index n) : n_(static_cast<int>(n)), bytes_(n * n * sizeof(double)) {}

  /// Returns the time of the loop alone.
  double invert(const double* a, const double* guess, double* inverse) {
    cuda::check(cudaMemcpy(a_.get(), a, bytes_, cudaMemcpyDefault), "copying");
    cuda::check(cudaMemcpy(x_.get(), guess, bytes_, cudaMemcpyDefault), "copying");
    cuda::check(cudaDeviceSynchronize(), "waiting");
    const double seconds = seconds_of([&] {
      for (int i = 0; i < iterations; ++i) {
        multiply(1, a_, x_, 0, product_);
        cuda::check(cudaMemcpyAsync(next_.get(), x_.get(), bytes_, cudaMemcpyDefault), "copying");
        multiply(-1, x_, product_, 2, next_);
        std::swap(x_, next_);
      }
      cuda::check(cudaDeviceSynchronize(), "waiting");
    });
    cuda::check(cudaMemcpy(inverse, x_.get(), bytes_, cudaMemcpyDefault), "copying");
    return seconds;
  }

 private:
  void multiply(double alpha, const DeviceMemory& a, const DeviceMemory& b, double beta,
                const DeviceMemory& c) const {
    cuda::check(cublasDgemm(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &alpha, a.get(), n_,
                            b.get(), n_, &beta, c.get(), n_),
                "multiplying");
  }

  int n_;
  std::size_t bytes_;
  DeviceMemory a_ = device_memory(bytes_);
  DeviceMemory x_ = device_memory(bytes_);
  DeviceMemory next_ = device_memory(bytes_);
  DeviceMemory product_ = device_memory(bytes_);
  BlasHandle blas_ = blas_handle();
};

/// Returns the time of the loop alone.
double invert_resident(Context& ctx, MatrixView<const double> matrix,
                       MatrixView<const double> guess, MatrixView<double> inverse) {
  const Index n = matrix.rows();
  const auto a = Resident<const double>::borrowing(matrix);
  const auto first = Resident<const double>::borrowing(guess);
  Resident<double> product(n, n);
  // The last iteration writes the one that borrows the caller's memory.
  std::array<Resident<double>, 2> results{Resident<double>(n, n),
                                          Resident<double>::borrowing(inverse)};
  MatrixView<const double> x = first;
  // A product of their corners moves the two inputs, ahead of the loop.
  require_device(gemm(ctx, 1, a.block(0, 0, 1, 1), x.block(0, 0, 1, 1), 0,
                      product.block(0, 0, 1, 1), {Mode::gpu}));
  return seconds_of([&] {
    for (int i = 0; i < iterations; ++i) {
      Resident<double>& next = results.at(i % 2);
      require_device(gemm(ctx, 1, a, x, 0, product));
      copy(ctx, x, next);
      require_device(gemm(ctx, -1, x, product, 2, next));
      x = next;
    }
  });
}

}  // namespace

void compare_resident(const Settings& settings) {
  Context ctx;
  ctx.start_device();
  fmt::print(
      "{} Newton-Schulz iterations, ms\n\n| n | cuBLAS loop | Resident loop | Ratio | cuBLAS, with "
      "copies | Resident, with copies |\n|--:|--:|--:|--:|--:|--:|\n",
      iterations);
  for (const Index n : settings.sizes) {
    const Matrix a(n, n);
    const Matrix guess(n, n);
    const Matrix inverse(n, n);
    const double shift = std::sqrt(static_cast<double>(n));
    fill(a.view(), [&](Index i, Index j) { return noise(0, i, j) + (i == j ? shift : 0); });
    fill(guess.view(), [&](Index i, Index j) { return a.view()(j, i) / (4 * shift * shift); });
    const auto checked = [&](const std::function<void()>& invert) {
      fill(inverse.view(), [](Index, Index) { return 0; });
      const double seconds = seconds_of(invert);
      const std::vector<double> ones(n, 1);
      if (!(distance(times(a.view(), times(inverse.view(), ones)), ones) < 1e-9)) {
        throw Error(fmt::format("an inverse at n = {} is wrong", n));
      }
      return seconds;
    };
    HandWritten by_hand(n);
    std::vector<double> loops;
    std::vector<double> our_loops;
    std::vector<Contender> all{
        {"by hand",
         [&] {
           return checked(
               [&] { loops.push_back(by_hand.invert(a.data(), guess.data(), inverse.data())); });
         }},
        {"resident", [&] {
           return checked([&] {
             our_loops.push_back(invert_resident(ctx, a.view(), guess.view(), inverse.view()));
           });
         }}};
    interleave(all, settings.rounds, settings.box_seconds);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} | {:.1f} | {:.1f} |\n", n, 1e3 * median(loops),
               1e3 * median(our_loops), median(our_loops) / median(loops),
               1e3 * result(all, "by hand"), 1e3 * result(all, "resident"));
  }
}

}  // namespace breakeven::bench

// A warm gemv on a kept matrix, beside its kernel alone.
#include "bench/drop_in.hpp"
#include "bench/peers.hpp"

#include <fmt/core.h>

#include <sys/mman.h>

namespace breakeven::bench {
namespace {

/// The card takes a moment to change from one process's context to another's, so calls come in
/// runs.
double warm_seconds(int rounds, const std::function<void()>& call) {
  constexpr int warm_ups = 5;
  for (int round = 0; round < warm_ups; ++round) {
    call();
  }
  std::vector<double> seconds(rounds);
  std::ranges::generate(seconds, [&] { return seconds_of(call); });
  return median(seconds);
}

double kernel_seconds(Index n, int rounds) {
  const DeviceMemory memory = device_memory(n * (n + 2) * sizeof(double));
  cuda::check(cudaMemset(memory.get(), 0, n * (n + 2) * sizeof(double)), "clearing");
  const BlasHandle blas = blas_handle();
  const double one = 1;
  const double zero = 0;
  double* x = memory.get() + n * n;
  return warm_seconds(rounds, [&] {
    cuda::check(
        cublasDgemv_64(blas.get(), CUBLAS_OP_N, n, n, &one, memory.get(), n, x, 1, &zero, x + n, 1),
        "gemv");
    cuda::check(cudaDeviceSynchronize(), "gemv");
  });
}

}  // namespace

void compare_kept(const Settings& settings) {
  Options options = Options::from_environment();
  options.mode = Mode::gpu;
  options.calibrate = Calibrate::never;
  Context ctx(options);
  DropIn drop_in;
  fmt::print("| n | Pages | Kernel, us | C++ API | Drop-in |\n|--:|---|--:|--:|--:|\n");
  for (const Index n : settings.sizes) {
    const double kernel = kernel_seconds(n, settings.rounds);
    const std::vector<double> x(n, 1);
    std::vector<double> y(n);
    const auto time_on = [&](int advice, const std::function<void(const Matrix&)>& call) {
      const Matrix a(n, n);
      madvise(a.data(), a.bytes(), advice);
      fill(a.view(), [](Index i, Index j) { return noise(0, i, j); });
      const double seconds = warm_seconds(settings.rounds, [&] { call(a); });
      if (!(distance(y, times(a.view(), x)) < 1e-9 * norm(y))) {
        throw Error(fmt::format("gemv at n = {} is wrong", n));
      }
      return seconds;
    };
    for (const int advice : {MADV_HUGEPAGE, MADV_NOHUGEPAGE}) {
      const double api = time_on(advice, [&](const Matrix& a) {
        require_device(
            gemv(ctx, 1, a.view(), col_major(x.data(), n, 1), 0, col_major(y.data(), n, 1)));
      });
      const double served = time_on(
          advice, [&](const Matrix& a) { drop_in.multiply(n, a.data(), x.data(), y.data()); });
      fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.0f} |\n", n,
                 advice == MADV_HUGEPAGE ? "Huge" : "Small", 1e6 * kernel, 1e6 * api, 1e6 * served);
    }
  }
  drop_in.require_device();
}

}  // namespace breakeven::bench

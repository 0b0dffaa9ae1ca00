// Many small solves with one right-hand side each. The peers may overwrite their input; ours may
// not.
#include "bench/peers.hpp"

#include <fmt/core.h>

#include <dlfcn.h>

namespace breakeven::bench {
namespace {

constexpr Index batch_count = 1000;

/// Each solve runs on one thread, as it should inside such a loop.
void openmp_loop(Index n, double* a, double* b) {
  const auto get = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_num_threads"));
  const auto set = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "openblas_set_num_threads"));
  if (get == nullptr || set == nullptr) {
    throw Error("this benchmark needs OpenBLAS");
  }
  const int threads = get();
  set(1);
#pragma omp parallel for
  for (Index item = 0; item < batch_count; ++item) {
    host_solve(n, a + item * n * n, b + item * n, false);
  }
  set(threads);
}

class BatchedCublas {
 public:
  explicit BatchedCublas(Index n) : n_(static_cast<int>(n)) {
    std::vector<double*> addresses(2 * batch_count);
    for (Index item = 0; item < batch_count; ++item) {
      addresses[item] = a_.get() + item * n * n;
      addresses[batch_count + item] = b_.get() + item * n;
    }
    cuda::check(cudaMemcpy(addresses_.get(), static_cast<const void*>(addresses.data()),
                           addresses.size() * sizeof(double*), cudaMemcpyDefault),
                "copying");
  }

  void solve(const double* a, double* b) {
    auto* const addresses = reinterpret_cast<double**>(addresses_.get());
    auto* const infos = reinterpret_cast<int*>(integers_.get());
    int info = 0;
    cuda::check(cudaMemcpy(a_.get(), a, n_ * b_bytes_, cudaMemcpyDefault), "copying");
    cuda::check(cudaMemcpy(b_.get(), b, b_bytes_, cudaMemcpyDefault), "copying");
    cuda::check(cublasDgetrfBatched(blas_.get(), n_, addresses, n_, infos + batch_count, infos,
                                    batch_count),
                "factoring");
    cuda::check(
        cublasDgetrsBatched(blas_.get(), CUBLAS_OP_N, n_, 1, addresses, n_, infos + batch_count,
                            addresses + batch_count, n_, &info, batch_count),
        "solving");
    cuda::check(cudaMemcpy(b, b_.get(), b_bytes_, cudaMemcpyDefault), "copying");
  }

 private:
  int n_;
  std::size_t b_bytes_ = n_ * batch_count * sizeof(double);
  DeviceMemory a_ = device_memory(n_ * b_bytes_);
  DeviceMemory b_ = device_memory(b_bytes_);
  DeviceMemory integers_ = device_memory(b_bytes_);
  DeviceMemory addresses_ = device_memory(2 * batch_count * sizeof(double*));
  BlasHandle blas_ = blas_handle();
};

}  // namespace

void compare_batch(const Settings& settings) {
  Context ctx;
  ctx.calibrate({.routines = {"dsolve_batched"}, .only_missing = true});
  ctx.start_device();
  fmt::print(
      "{} solves, ms\n\n| n | OpenMP loop | Copy + batched cuBLAS | `cpu` | `gpu` | `auto` | Lead "
      "over the best |\n|--:|--:|--:|--:|--:|--:|--:|\n",
      batch_count);
  for (const Index n : settings.sizes) {
    const Matrix a(n, n * batch_count);
    const Matrix b(n, batch_count);
    const Matrix x(n, batch_count);
    const auto restore = [&] {
      fill(a.view(), [](Index i, Index j) { return noise(0, i, j); });
      fill(b.view(), [](Index i, Index j) { return noise(1, i, j); });
    };
    const auto checked = [&](const std::function<void()>& solve) {
      restore();
      copy(b.view(), x.view());
      let_blas_threads_sleep();
      const double seconds = seconds_of(solve);
      restore();
      for (Index item = 0; item < batch_count; ++item) {
        const std::span<const double> solution(x.data() + item * n, n);
        if (!(distance(times(a.view().block(0, item * n, n, n), solution),
                       std::span(b.data() + item * n, n)) <
              1e-13 * static_cast<double>(n) * norm(solution))) {
          throw Error(fmt::format("solution {} at n = {} is wrong", item, n));
        }
      }
      return seconds;
    };
    const auto ours = [&](Mode mode) {
      return checked([&] {
        const Decision decision =
            solve_batched<double>(ctx, {a.view().block(0, 0, n, n), batch_count},
                                  {b.view().block(0, 0, n, 1), batch_count},
                                  {x.view().block(0, 0, n, 1), batch_count}, {mode});
        if (mode == Mode::gpu) {
          require_device(decision);
        }
      });
    };
    BatchedCublas cublas(n);
    std::vector<Contender> all{
        {"loop", [&] { return checked([&] { openmp_loop(n, a.data(), x.data()); }); }},
        {"cublas", [&] { return checked([&] { cublas.solve(a.data(), x.data()); }); }},
        {"cpu", [&] { return ours(Mode::cpu); }},
        {"gpu", [&] { return ours(Mode::gpu); }},
        {"auto", [&] { return ours(Mode::automatic); }}};
    interleave(all, settings.rounds, settings.box_seconds);
    const auto ms = [&](const char* name) { return 1e3 * result(all, name); };
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.2f} |\n", n, ms("loop"),
               ms("cublas"), ms("cpu"), ms("gpu"), ms("auto"),
               std::min(ms("loop"), ms("cublas")) / ms("auto"));
  }
}

}  // namespace breakeven::bench

// Calls that overlap: many at once on one device, and one gemm on every processor.
#include "bench/peers.hpp"

#include <fmt/core.h>

namespace breakeven::bench {
namespace {

using View = MatrixView<double>;

struct Product {
  View a;
  View b;
  View c;

  void prepare(Index seed) const {
    fill(a, [&](Index i, Index j) { return noise(2 * seed, i, j); });
    fill(b, [&](Index i, Index j) { return noise(2 * seed + 1, i, j); });
    clear();
  }

  void clear() const {
    fill(c, [](Index, Index) { return 0; });
  }

  void verify() const {
    const std::vector<double> ones(c.cols(), 1);
    const std::vector<double> expected = times(a, times(b, ones));
    if (!(distance(times(c, ones), expected) < 1e-11 * norm(expected))) {
      throw Error("a product is wrong");
    }
    clear();
  }
};

/// The time that the link needs for the products' bytes, with both directions running freely.
double link_seconds(std::span<const Product> products, const DeviceMemory& scratch) {
  using Stream = cuda::Owner<cudaStream_t, cudaStreamDestroy>;
  const auto up = cuda::make<Stream>("creating a stream", cudaStreamCreate);
  const auto down = cuda::make<Stream>("creating a stream", cudaStreamCreate);
  const Index elements = products[0].c.rows() * products[0].c.cols();
  const std::size_t bytes = elements * sizeof(double);
  return seconds_of([&] {
    for (const Product& product : products) {
      for (const View& input : {product.a, product.b}) {
        cuda::check(
            cudaMemcpyAsync(scratch.get(), input.data(), bytes, cudaMemcpyDefault, up.get()),
            "copying");
      }
      cuda::check(cudaMemcpyAsync(product.c.data(), scratch.get() + elements, bytes,
                                  cudaMemcpyDefault, down.get()),
                  "copying");
    }
    cuda::check(cudaDeviceSynchronize(), "waiting");
  });
}

}  // namespace

void compare_async(const Settings& settings) {
  constexpr Index count = 16;
  Context ctx;
  ctx.start_device();
  fmt::print(
      "{} independent gemms on pinned memory, ms\n\n| n | Their copies alone | One after another | "
      "Asynchronous | Speed-up |\n|--:|--:|--:|--:|--:|\n",
      count);
  for (const Index n : settings.sizes) {
    std::vector<PinnedMemory> memory;
    const auto pinned = [&] {
      return col_major(memory.emplace_back(pinned_matrix(n)).get(), n, n).in(MemorySpace::pinned);
    };
    std::vector<Product> products;
    for (Index i = 0; i < count; ++i) {
      products.emplace_back(Product{pinned(), pinned(), pinned()}).prepare(i);
    }
    const auto checked = [&](const std::function<void()>& multiply) {
      const double seconds = seconds_of(multiply);
      std::ranges::for_each(products, &Product::verify);
      return seconds;
    };
    const auto in_turn = [&] {
      for (const auto& [a, b, c] : products) {
        require_device(gemm(ctx, 1, a, b, 0, c));
      }
    };
    const auto at_once = [&] {
      std::vector<Future> futures;
      futures.reserve(count);
      for (const auto& [a, b, c] : products) {
        futures.push_back(gemm_async(ctx, 1, a, b, 0, c));
      }
      for (Future& future : futures) {
        require_device(future.get());
      }
    };
    const DeviceMemory scratch = device_memory(2 * n * n * sizeof(double));
    std::vector<Contender> all{{"link", [&] { return link_seconds(products, scratch); }},
                               {"in turn", [&] { return checked(in_turn); }},
                               {"at once", [&] { return checked(at_once); }}};
    interleave(all, settings.rounds, settings.box_seconds);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.2f} |\n", n, 1e3 * result(all, "link"),
               1e3 * result(all, "in turn"), 1e3 * result(all, "at once"),
               result(all, "in turn") / result(all, "at once"));
  }
}

void compare_split(const Settings& settings) {
  Context ctx;
  ctx.start_device();
  fmt::print(
      "gemm, ms\n\n| n | Never split | Always split | `auto` | Its splits "
      "|\n|--:|--:|--:|--:|--:|\n");
  for (const Index n : settings.sizes) {
    const Matrix a(n, n);
    const Matrix b(n, n);
    const Matrix c(n, n);
    const Product product{a.view(), b.view(), c.view()};
    product.prepare(0);
    int splits = 0;
    const auto timed = [&](std::optional<bool> split) {
      const Decision decision = gemm(ctx, 1, product.a, product.b, 0, product.c, {.split = split});
      splits += !split && decision.side == Side::split ? 1 : 0;
      product.verify();
      let_blas_threads_sleep();
      return decision.measured.count();
    };
    std::vector<Contender> all{{"auto", [&] { return timed({}); }},
                               {"never", [&] { return timed(false); }},
                               {"always", [&] { return timed(true); }}};
    interleave(all, settings.rounds, settings.box_seconds);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {} |\n", n, 1e3 * result(all, "never"),
               1e3 * result(all, "always"), 1e3 * result(all, "auto"), splits);
  }
}

}  // namespace breakeven::bench

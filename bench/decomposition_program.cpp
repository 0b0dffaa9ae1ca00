// bench_decompositions N RUNS: times the C++ API's decompositions as decomposition_script.py times
// CuPy's. Each run has fresh outputs, whose pages are first touched on the clock.
#include "bench/harness.hpp"

#include <fmt/core.h>

#include <iostream>

namespace breakeven::bench {
namespace {

using Vector = std::vector<double>;

Vector scaled(Vector vector, const Vector& weights) {
  std::ranges::transform(vector, weights, vector.begin(), std::multiplies{});
  return vector;
}

void time_decompositions(Index n, int runs) {
  Context ctx;
  ctx.calibrate({.routines = {"dqr", "dsyevd", "dgesdd"}, .only_missing = true});
  static_cast<void>(ctx.start_device());
  const Matrix general(n, n);
  const Matrix symmetric(n, n);
  fill(general.view(), [](Index i, Index j) { return noise(1, i, j); });
  fill(symmetric.view(), [](Index i, Index j) { return noise(1, i, j) + noise(1, j, i); });
  Vector values(n);
  Vector probe(n);
  std::ranges::generate(probe, [i = 0]() mutable { return noise(2, i++, 0); });

  using View = MatrixView<double>;
  const auto measure = [&](const char* name, View a, const auto& decompose, const auto& rebuild) {
    Vector seconds;
    for (int run = 0; run <= runs; ++run) {
      const Matrix left(n, n);
      const Matrix right(n, n);
      seconds.push_back(
          seconds_of([&] { require_device(decompose(a, left.view(), right.view())); }));
      const Vector expected = times(a, probe);
      if (!(distance(rebuild(left.view(), right.view()), expected) < 1e-10 * norm(expected))) {
        throw Error(fmt::format("{} gave a wrong result", name));
      }
    }
    seconds.erase(seconds.begin());
    fmt::print("{} {}\n", name, median(seconds));
  };
  measure(
      "qr", general.view(), [&](View a, View q, View r) { return qr(ctx, a, q, r); },
      [&](View q, View r) { return times(q, times(r, probe)); });
  measure(
      "eigh", symmetric.view(),
      [&](View a, View v, View /*unused*/) { return eigh(ctx, a, values, v); },
      [&](View v, View /*unused*/) {
        return times(v, scaled(times(v.transposed(), probe), values));
      });
  measure(
      "svd", general.view(), [&](View a, View u, View vh) { return svd(ctx, a, u, values, vh); },
      [&](View u, View vh) { return times(u, scaled(times(vh, probe), values)); });
}

}  // namespace
}  // namespace breakeven::bench

int main(int argc, char** argv) try {
  if (argc != 3 || std::stoi(argv[1]) < 1 || std::stoi(argv[2]) < 1) {
    throw breakeven::InvalidArgument("usage: bench_decompositions N RUNS");
  }
  breakeven::bench::time_decompositions(std::stoi(argv[1]), std::stoi(argv[2]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

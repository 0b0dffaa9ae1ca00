// Warm calls through the device server, beside the same calls with the card driven in process.
#include "bench/harness.hpp"

#include <fmt/core.h>

#include <cmath>

namespace breakeven::bench {
namespace {

/// A symmetric matrix, and room for what is computed from it.
struct Symmetric {
  explicit Symmetric(Index order) : n(order), a(n, n), result(n, n), b(n), x(n) {
    fill(a.view(), [](Index i, Index j) { return noise(0, std::min(i, j), std::max(i, j)); });
    fill(col_major(b.data(), n, 1), [](Index i, Index) { return noise(1, i, 0); });
  }

  Index n;
  Matrix a;
  Matrix result;
  std::vector<double> b;
  std::vector<double> x;
};

struct Operation {
  const char* name;
  Decision (*run)(Context& ctx, Symmetric& given);
  /// The distance between two vectors that should be equal.
  double (*error)(const Symmetric& given);
};

constexpr std::array<Operation, 3> operations{{
    {"gemm",
     [](Context& ctx, Symmetric& o) {
       return gemm(ctx, 1, o.a.view(), o.a.view(), 0, o.result.view());
     },
     [](const Symmetric& o) {
       return distance(times(o.result.view(), o.b), times(o.a.view(), times(o.a.view(), o.b)));
     }},
    {"solve",
     [](Context& ctx, Symmetric& o) {
       return solve(ctx, o.a.view(), col_major(o.b.data(), o.n, 1), col_major(o.x.data(), o.n, 1));
     },
     [](const Symmetric& o) { return distance(times(o.a.view(), o.x), o.b); }},
    {"eigh",
     [](Context& ctx, Symmetric& o) {
       return eigh(ctx, o.a.view(), std::span(o.x), o.result.view());
     },
     [](const Symmetric& o) {
       std::vector<double> scaled = o.b;
       std::ranges::transform(o.b, o.x, scaled.begin(), std::multiplies{});
       return distance(times(o.a.view(), times(o.result.view(), o.b)),
                       times(o.result.view(), scaled));
     }},
}};

Context forced(bool is_served) {
  Options options = Options::from_environment();
  options.mode = Mode::gpu;
  options.calibrate = Calibrate::never;
  options.server = is_served;
  return Context(options);
}

}  // namespace

void compare_served(const Settings& settings) {
  Context own = forced(false);
  Context served = forced(true);
  const Symmetric small(400);
  fmt::print(
      "| Call | n | In process, ms | Through the server, ms | Ratio | Ratio after a call on the "
      "CPU |\n|---|--:|--:|--:|--:|--:|\n");
  for (const Operation& operation : operations) {
    for (const Index n : settings.sizes) {
      Symmetric given(n);
      // The card takes a moment to change from one process's context to another's.
      const auto second_call_on = [&](Context& ctx, bool wakes_blas) {
        return [&, wakes_blas] {
          operation.run(ctx, given);
          if (wakes_blas) {
            gemm(ctx, 1, small.a.view(), small.a.view(), 0, small.result.view(),
                 {.mode = Mode::cpu});
          }
          const double seconds = seconds_of([&] { require_device(operation.run(ctx, given)); });
          if (!(operation.error(given) < 1e-6 * norm(given.b))) {
            throw Error(fmt::format("{} at n = {} is wrong", operation.name, n));
          }
          return seconds;
        };
      };
      const auto time_both = [&](bool wakes_blas) {
        std::vector<Contender> both{{"own", second_call_on(own, wakes_blas)},
                                    {"served", second_call_on(served, wakes_blas)}};
        interleave(both, settings.rounds, settings.box_seconds);
        return std::pair{result(both, "own"), result(both, "served")};
      };
      let_blas_threads_sleep();
      const auto [in_process, through_server] = time_both(false);
      const auto [crowded_in_process, crowded_through_server] = time_both(true);
      fmt::print("| {} | {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |\n", operation.name, n,
                 1e3 * in_process, 1e3 * through_server, through_server / in_process,
                 crowded_through_server / crowded_in_process);
      std::fflush(stdout);
    }
  }
}

}  // namespace breakeven::bench

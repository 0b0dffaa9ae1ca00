#include "offload/methods/ldl.hpp"
#include "offload/methods/methods.hpp"
#include "offload/pivot_checks.hpp"
#include "routines/stages.hpp"

namespace breakeven::offload {
namespace {

void solve(Workbench& bench, const Call& call, Ldl& factors) {
  const auto outlet = bench.outlet(call.b, call.n, call.k, true);
  const DeviceMatrix b = bench.matrix(call.n, call.k);
  bench.load(call.b, b);
  bench.deliver(factors.solution(b), outlet);
}

}  // namespace

void compute_indefinite_factors(Workbench& bench, const Call& call) {
  const Part part = part_of(call.triangle);
  const auto [a, largest] = load_triangle(bench, call, call.a, mirror(call.routine));
  const Pivots pivots = bench.pivots(call.n);
  bench.launch({.routine = has(call, Trait::hermitian) ? Routine::hetrf : Routine::sytrf,
                .triangle = call.triangle,
                .n = call.n,
                .a = a.storage,
                .pivots = pivots});
  bench.require_success(a);
  const std::vector<Index> list = bench.read(pivots, call.n);
  const Storage found = bench.fetch(a, part);
  Ldl factors(bench, call, found, list);
  factors.require_sound_blocks(largest);
  if (has(call, Trait::solves)) {
    solve(bench, call, factors);
  }
  bench.deliver_pivots(list, call.pivots);
  bench.on_commit([found, call, part, threads = bench.threads()] {
    host::copy(found, call.a, {call.n, call.n, call.scalar, part}, threads);
  });
}

void compute_with_indefinite_factors(Workbench& bench, const Call& call) {
  std::vector<Index> pivots(static_cast<std::size_t>(call.n));
  for (Index i = 0; i < call.n; ++i) {
    pivots[i] = call.pivots.get(i);
  }
  Ldl factors(bench, call, call.a, pivots);
  if (has(call, Trait::solves)) {
    solve(bench, call, factors);
    return;
  }
  const auto outlet = bench.outlet(call.a, call.n, call.n, true);
  bench.deliver(factors.inverse(), outlet, part_of(call.triangle));
}

// LU has twice the flops of the vendor's sytrf, and takes an eighth of its time.
void compute_mirrored_solution(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.c, call.n, call.k, call.c.data == call.b.data);
  const auto [triangle, largest] = load_triangle(bench, call, call.a, mirror(call.routine));
  const DeviceMatrix a = mirrored(bench, triangle, mirror(call.routine));
  const DeviceMatrix b = bench.matrix(call.n, call.k);
  Call step{.routine = Routine::getrf,
            .scalar = call.scalar,
            .m = call.n,
            .n = call.n,
            .k = call.k,
            .a = a.storage,
            .b = b.storage,
            .pivots = bench.pivots(call.n)};
  bench.launch(step);
  bench.load(call.b, b);
  bench.require_success(a);
  if (has_negligible_pivot(step, bench.fetch(a.diagonal()), largest)) {
    throw Unusual{Redo::negligible_pivot};
  }
  step.routine = Routine::getrs;
  bench.launch(step);
  bench.require_success(b);
  bench.deliver(b, outlet);
}

}  // namespace breakeven::offload

#include "offload/methods/ldl.hpp"
#include "offload/methods/methods.hpp"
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

}  // namespace breakeven::offload

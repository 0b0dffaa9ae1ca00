#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "offload/pivot_checks.hpp"
#include "routines/stages.hpp"

namespace breakeven::offload {
namespace {

/// Throws Unusual unless each pivot is in range, and each negative one, which marks a block of
/// order 2, is one of an equal pair.
void require_well_formed(const std::vector<Index>& pivots) {
  const Index n = std::ssize(pivots);
  for (Index i = 0; i < n; i += pivots[i] < 0 ? 2 : 1) {
    const Index pivot = pivots[i];
    if (pivot == 0 || pivot < -n || pivot > n ||
        (pivot < 0 && (i + 1 == n || pivots[i + 1] != pivot))) {
      throw Unusual{Redo::failed_factorization};
    }
  }
}

/// A block of order 2 is taken only if the element beside its diagonal dominates it.
void require_sound_blocks(Workbench& bench, const Call& call, const LoadedTriangle& factors,
                          const std::vector<Index>& pivots) {
  const Numbers diagonal = bench.read(factors.matrix.diagonal());
  const Numbers beside =
      call.n > 1 ? bench.read(factors.matrix.off_diagonal(call.triangle)) : Numbers{};
  for (Index i = 0; i < call.n; i += pivots[i] < 0 ? 2 : 1) {
    if (is_negligible(std::abs(pivots[i] < 0 ? beside[i] : diagonal[i]), factors.largest_magnitude,
                      call.n, call.scalar)) {
      throw Unusual{Redo::negligible_pivot};
    }
  }
}

}  // namespace

void compute_with_indefinite_factors(Workbench& bench, const Call& call) {
  const Accesses access = accesses(call);
  const bool is_hermitian = has(call, Trait::hermitian);
  const LoadedTriangle a = load_triangle(bench, call, call.a, mirror(call.routine));
  const DeviceMatrix b = access.b.used() ? bench.matrix(call.n, call.k) : DeviceMatrix{};
  if (access.b.used()) {
    bench.load(call.b, b);
  }
  const auto a_outlet = bench.outlet(call.a, access.a.written ? call.n : 0, call.n, true);
  const auto b_outlet = bench.outlet(call.b, b.rows, b.cols, true);
  const Pivots pivots = bench.pivots(call.n);
  const auto launch = [&](Routine routine) {
    bench.launch({.routine = routine,
                  .triangle = call.triangle,
                  .n = call.n,
                  .k = call.k,
                  .a = a.matrix.storage,
                  .b = b.storage,
                  .pivots = pivots});
  };

  std::vector<Index> list;
  if (has(call, Trait::factors)) {
    launch(is_hermitian ? Routine::hetrf : Routine::sytrf);
    bench.require_success(a.matrix);
    list = bench.read(pivots, call.n);
    require_well_formed(list);
    require_sound_blocks(bench, call, a, list);
    bench.deliver_pivots(list, call.pivots);
  } else {
    for (Index i = 0; i < call.n; ++i) {
      list.push_back(call.pivots.get(i));
    }
    require_well_formed(list);
    bench.write(list, pivots);
  }
  if (has(call, Trait::inverts)) {
    launch(Routine::sytri);
    bench.require_success(a.matrix);
  }
  if (has(call, Trait::solves)) {
    launch(is_hermitian ? Routine::hetrs : Routine::sytrs);
    bench.require_success(b);
    bench.deliver(b, b_outlet);
  }
  if (access.a.written) {
    bench.deliver(a.matrix, a_outlet, access.a.part);
  }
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

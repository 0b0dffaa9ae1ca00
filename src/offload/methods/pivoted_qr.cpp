#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {
namespace {

/// Reflections keep every length and angle, so a matrix has the pivots of its triangular factor.
void find_pivots(Workbench& bench, const DeviceMatrix& r, std::vector<Index>& pivots) {
  const host::Matrix tau(r.rows, 1, r.scalar);
  const Call step{.routine = Routine::geqp3,
                  .scalar = r.scalar,
                  .m = r.rows,
                  .n = r.cols,
                  .a = bench.fetch(r),
                  .tau = tau.storage(),
                  .pivots = {pivots.data()}};
  if (!bench.host().supports(step) || bench.host().run(step) != 0) {
    throw Unusual{Redo::failed_factorization};
  }
}

/// Programs read the rank off a falling diagonal. The second factorization rounds differently, so
/// it may break a tie the other way. That is allowed only among elements that are mere rounding.
void require_falling(Workbench& bench, const Reflectors& qr, Index first_free) {
  const Numbers diagonal = bench.read(qr.factors.diagonal());
  for (Index i = first_free + 1; i < std::ssize(diagonal); ++i) {
    const double noise =
        rounding_error(bench.scalar(), qr.factors.cols) * std::abs(diagonal[first_free]);
    if (std::abs(diagonal[i]) > std::max(std::abs(diagonal[i - 1]), noise)) {
      throw Unusual{Redo::near_threshold};
    }
  }
}

}  // namespace

Reflectors factor_with_pivots(Workbench& bench, const Call& call, const DeviceMatrix& room) {
  std::vector<Index> pivots(static_cast<std::size_t>(call.n));
  for (Index j = 0; !has(call, Trait::explicit_factors) && j < call.n; ++j) {
    pivots[j] = call.pivots.get(j) != 0 ? 1 : 0;
  }
  const Index fixed = std::ranges::count(pivots, 1);
  const DeviceMatrix a = bench.matrix(call.m, call.n);
  require_moderate(bench.load(call.a, a), call.scalar);
  bench.copy(a, room);
  find_pivots(bench, upper_factor(bench, factor_qr(bench, room), std::min(call.m, call.n)), pivots);
  const Range rows{0, call.m};
  for (Index j = 0; j < call.n; ++j) {
    bench.copy(a.block(rows, {pivots[j] - 1, pivots[j]}), room.block(rows, {j, j + 1}));
  }
  const Reflectors qr = factor_qr(bench, room);
  require_falling(bench, qr, fixed);
  bench.deliver_pivots(std::move(pivots), call.pivots);
  return qr;
}

}  // namespace breakeven::offload

#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {
namespace {

/// Leaves room for `cols` columns of Q.
Reflectors load_and_factor(Workbench& bench, const Call& call, Index cols) {
  const DeviceMatrix room =
      cols > call.n ? bench.zeros(call.m, cols) : bench.matrix(call.m, call.n);
  const DeviceMatrix a = room.corner(call.m, call.n);
  if (has(call, Trait::pivots_columns)) {
    return factor_with_pivots(bench, call, a);
  }
  require_moderate(bench.load(call.a, a), call.scalar);
  return factor_qr(bench, a);
}

/// The caller's k reflectors go to the first columns of `room`.
Reflectors load_reflectors(Workbench& bench, const Call& call, const DeviceMatrix& room) {
  const Reflectors qr{room.corner(room.rows, call.k), bench.matrix(call.k, 1)};
  bench.load({call.tau.data, call.k}, qr.tau);
  bench.load(call.a, qr.factors);
  return qr;
}

}  // namespace

void compute_reflectors(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.a, call.m, call.n, true);
  const Reflectors qr = load_and_factor(bench, call, 0);
  require_long_columns(bench, qr);
  bench.deliver(qr.factors, outlet);
  bench.deliver_vector(qr.tau, call.tau);
}

void compute_q(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.a, call.m, call.n, true);
  const Reflectors qr = load_reflectors(bench, call, bench.zeros(call.m, call.n));
  const DeviceMatrix q = form_q(bench, qr, call.n);
  bench.require_success(q);
  bench.deliver(q, outlet);
}

void compute_product_with_q(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.c, call.m, call.n, true);
  const Reflectors qr = load_reflectors(bench, call, bench.matrix(accesses(call).a.rows, call.k));
  const DeviceMatrix c = bench.matrix(call.m, call.n);
  bench.load(call.c, c);
  apply_q(bench, qr, call.trans_a, c, call.from);
  bench.require_success(c);
  bench.deliver(c, outlet);
}

void compute_qr(Workbench& bench, const Call& call) {
  const Accesses access = accesses(call);
  const auto q_outlet = bench.outlet(call.b, access.b.rows, access.b.cols, false);
  const auto r_outlet = bench.outlet(call.c, access.c.rows, access.c.cols, false);
  const Reflectors qr = load_and_factor(bench, call, access.b.cols);
  require_long_columns(bench, qr);
  bench.deliver(upper_factor(bench, qr, access.c.rows), r_outlet);
  if (access.b.used()) {
    const DeviceMatrix q = form_q(bench, qr, access.b.cols);
    bench.require_success(q);
    bench.deliver(q, q_outlet);
  }
}

}  // namespace breakeven::offload

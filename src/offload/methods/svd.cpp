#include "offload/methods/methods.hpp"
#include "offload/methods/reduced_svd.hpp"
#include "offload/methods/verification.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {
namespace {

/// The first `cols` left singular vectors of the tall matrix.
DeviceMatrix long_vectors(Workbench& bench, const ReducedSvd& svd, Index cols) {
  if (!svd.qr) {
    return svd.u;
  }
  const DeviceMatrix u = bench.identity(svd.qr->factors.rows, cols);
  bench.copy(svd.u, u.corner(svd.u.rows, svd.u.cols));
  apply_q(bench, *svd.qr, Transpose::none, u);
  bench.require_success(u);
  // The reflectors of a rank-deficient matrix come from rounding errors, which may underflow.
  require_plausible(orthonormality_error(bench, u), bench.scalar(), u.rows);
  return u;
}

}  // namespace

void compute_svd(Workbench& bench, const Call& call) {
  const auto [a, u, vh] = accesses(call).of_matrices();
  const auto u_outlet = bench.outlet(call.b, u.rows, u.cols, call.b.data == call.a.data);
  const auto vh_outlet = bench.outlet(call.c, vh.rows, vh.cols, call.c.data == call.a.data);
  const ReducedSvd svd = reduced_svd(bench, load_tall(bench, call), u.used() || vh.used());
  const bool is_wide = call.m < call.n;
  if (vh.used()) {
    bench.deliver(
        is_wide ? copy_of(bench, long_vectors(bench, svd, vh.rows), Transpose::adjoint) : svd.vh,
        vh_outlet);
  }
  if (u.used()) {
    bench.deliver(
        is_wide ? copy_of(bench, svd.vh, Transpose::adjoint) : long_vectors(bench, svd, u.cols),
        u_outlet);
  }
  bench.deliver_vector(svd.device_values, call.values);
}

}  // namespace breakeven::offload

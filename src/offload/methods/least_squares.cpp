#include "host/qr.hpp"
#include "offload/methods/methods.hpp"
#include "offload/methods/reduced_svd.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::offload {
namespace {

/// b has room for the right-hand sides and for the solutions, whichever are longer. The rest of it
/// is undefined on the host, and zero on the device.
DeviceMatrix load_right_sides(Workbench& bench, const Call& call, Index equations) {
  const DeviceMatrix b = bench.zeros(std::max(call.m, call.n), call.k);
  if (const double largest = bench.load(call.b, b.corner(equations, call.k)); largest != 0) {
    require_moderate(largest, call.scalar);
  }
  return b;
}

/// How many singular values gelsd keeps. Throws Unusual if rounding could change that.
Index rank_of(const std::vector<double>& values, const Call& call) {
  const double eps = epsilon(call.scalar);
  const double cutoff = call.fit.cutoff > 0 && call.fit.cutoff < 1 ? call.fit.cutoff : eps / 2;
  const double threshold = cutoff * values.front();
  const double doubt = eps * (8 + std::sqrt(static_cast<double>(values.size()))) * values.front();
  if (std::ranges::any_of(values, [&](double v) { return std::abs(v - threshold) <= doubt; })) {
    throw Unusual{Redo::near_threshold};
  }
  return std::ranges::count_if(values, [&](double value) { return value > threshold; });
}

}  // namespace

// The LQ factors that LAPACK leaves in a wide matrix are the adjoint of its adjoint's QR factors.
void compute_least_squares(Workbench& bench, const Call& call) {
  const bool keeps_a = call.inputs == Inputs::kept;
  const bool is_plain = call.trans_a == Transpose::none;
  const Reflectors qr = factor_qr(bench, load_tall(bench, call));
  const Index order = qr.factors.cols;
  const DeviceMatrix b = load_right_sides(bench, call, is_plain ? call.m : call.n);
  const auto a_outlet = bench.outlet(call.a, keeps_a ? 0 : call.m, call.n, true);
  const auto b_outlet = bench.outlet(call.b, b.rows, b.cols, true);
  // With twice the host's tolerance, whatever the host would refuse is sent there.
  const Storage r = bench.fetch(qr.factors.corner(order, order), Part::upper);
  if (host::first_dependent(r, Triangle::upper, order, qr.factors.rows, call.scalar, 2)) {
    throw Unusual{Redo::negligible_pivot};
  }
  require_long_columns(bench, qr);
  const DeviceMatrix top = b.corner(order, b.cols);
  if (is_plain == (call.m >= call.n)) {
    apply_q(bench, qr, Transpose::adjoint, b);
    apply(bench, Routine::trsm, {qr.factors}, top);
  } else {
    apply(bench, Routine::trsm, {qr.factors, Triangle::upper, Transpose::adjoint}, top);
    apply_q(bench, qr, Transpose::none, b);
  }
  bench.require_success(b);
  bench.deliver(b, b_outlet);
  if (!keeps_a) {
    bench.deliver(call.m < call.n ? copy_of(bench, qr.factors, Transpose::adjoint) : qr.factors,
                  a_outlet);
  }
}

void compute_minimum_norm(Workbench& bench, const Call& call) {
  const DeviceMatrix b = load_right_sides(bench, call, call.m);
  const auto outlet = bench.outlet(call.b, b.rows, b.cols, true);
  const ReducedSvd svd = reduced_svd(bench, load_tall(bench, call), true);
  const Index rank = rank_of(svd.values, call);
  const Index order = svd.u.rows;
  const DeviceMatrix kept =
      diagonal_matrix(bench, Numbers(svd.values.begin(), svd.values.begin() + rank));

  const bool is_wide = call.m < call.n;
  const DeviceMatrix u = svd.u.corner(order, rank);
  const DeviceMatrix vh = svd.vh.corner(rank, order);
  const DeviceMatrix top = b.corner(order, b.cols);
  if (svd.qr && !is_wide) {
    apply_q(bench, *svd.qr, Transpose::adjoint, b);
  }
  const Transpose op = is_wide ? Transpose::none : Transpose::adjoint;
  const DeviceMatrix coefficients = product(bench, is_wide ? vh : u, op, top);
  apply(bench, Routine::trsm, {kept}, coefficients);
  bench.copy(product(bench, is_wide ? u : vh, op, coefficients), top);
  if (svd.qr && is_wide) {
    apply_q(bench, *svd.qr, Transpose::none, b);
  }
  bench.require_success(b);
  bench.deliver(b, outlet);
  bench.deliver_vector(svd.device_values, call.values);
  bench.deliver_count(rank, call.count);
}

}  // namespace breakeven::offload

// LINPACK's QR has the same reflections as LAPACK's. It stores each one's vector times its scalar,
// and that scalar in `qraux`.
#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "routines/routines.hpp"

#include <cmath>
#include <numeric>

namespace breakeven::offload {
namespace {

/// R drops a column when what is left of it, beside those before it, is under `tolerance` times its
/// length. It tracks that by subtracting squares, so it is trusted only well clear of both the
/// tolerance and the root of the rounding error.
void require_independent(Storage r, Index order, double tolerance) {
  const double least_share = std::max(100 * tolerance, 1e-6);
  for (Index j = 0; j < order; ++j) {
    const double* column = r.as<double>() + j * r.ld;
    const double length = std::sqrt(std::inner_product(column, column + j + 1, column, 0.0));
    if (!(std::abs(column[j]) > least_share * length)) {
      throw Unusual{Redo::negligible_pivot};
    }
  }
}

/// LINPACK reflects a column that has only zeros under the diagonal, where LAPACK's scalar is 0.
/// And it takes a diagonal element of -0 as positive, where LAPACK's scalar is 1.
void require_same_signs(const Numbers& scalars, Storage r) {
  for (Index j = 0; j < std::ssize(scalars); ++j) {
    if (scalars[j] == 0.0 || (scalars[j] == 1.0 && r.as<double>()[j * (r.ld + 1)] > 0)) {
      throw Unusual{Redo::near_threshold};
    }
  }
}

void fit(Workbench& bench, const Call& call, const Reflectors& qr) {
  const DeviceMatrix residuals = bench.zeros(call.m, call.k);
  const DeviceMatrix effects = bench.matrix(call.m, call.k);
  if (const double largest = bench.load(call.b, effects); largest != 0) {
    require_moderate(largest, call.scalar);
  }
  apply_q(bench, qr, Transpose::adjoint, effects);
  const DeviceMatrix coefficients = copy_of(bench, effects.corner(call.n, call.k));
  apply(bench, Routine::trsm, {qr.factors}, coefficients);
  if (const Range rest{call.n, call.m}; !rest.empty()) {
    bench.copy(effects.block(rest, {0, call.k}), residuals.block(rest, {0, call.k}));
    apply_q(bench, qr, Transpose::none, residuals);
  }
  for (const auto& [result, place] :
       {std::pair{coefficients, call.c}, std::pair{effects, call.values},
        std::pair{residuals, call.extra}}) {
    bench.require_success(result);
    bench.deliver(result, bench.outlet(place, result.rows, result.cols, true));
  }
}

}  // namespace

void compute_linpack_qr(Workbench& bench, const Call& call) {
  // It does not reflect the last column of a square matrix.
  const Index count = std::min(call.n, call.m - 1);
  if (count == 0) {
    throw Unusual{Redo::near_threshold};
  }
  const auto outlet = bench.outlet(call.a, call.m, call.n, true);
  const DeviceMatrix a = load_tall(bench, call);
  const Reflectors qr = factor_qr(bench, a.corner(call.m, count));
  if (count < call.n) {
    apply_q(bench, qr, Transpose::adjoint, a.block({0, call.m}, {count, call.n}));
    bench.require_success(a);
  }
  const Storage r = bench.fetch(a.corner(call.n, call.n), Part::upper);
  require_independent(r, call.n, call.fit.cutoff);
  require_long_columns(bench, qr);
  Numbers scalars = bench.read(qr.tau);
  require_same_signs(scalars, r);
  if (accesses(call).b.used()) {
    fit(bench, call, qr);
  }
  apply(bench, Routine::trmm, {diagonal_matrix(bench, scalars)}, qr.factors, From::right);
  bench.deliver(a, outlet);
  scalars.resize(static_cast<std::size_t>(call.n),
                 std::abs(r.as<double>()[(call.n - 1) * (r.ld + 1)]));
  bench.on_commit([r, scalars, call, threads = bench.threads()] {
    host::copy(r, call.a, {call.n, call.n, call.scalar, Part::upper}, threads);
    std::ranges::transform(scalars, call.tau.as<double>(), narrow<double>);
  });
  bench.deliver_count(call.n, call.count);
}

}  // namespace breakeven::offload

#include "offload/methods/metric.hpp"

#include "offload/methods/methods.hpp"
#include "offload/pivot_checks.hpp"

namespace breakeven::offload {

Metric::Metric(Workbench& bench, const Call& call)
    : bench_(bench), call_(call), factor_(load_triangle(bench, call, call.b).matrix) {}

void Metric::factorize() {
  Call potrf{.routine = Routine::potrf,
             .scalar = call_.scalar,
             .triangle = call_.triangle,
             .n = call_.n,
             .a = factor_.storage};
  bench_.launch(potrf);
  bench_.require_success(factor_);
  potrf.a = call_.b;
  require_sound_pivots(potrf, bench_.fetch(factor_.diagonal()), 0);
}

void Metric::make_standard(const DeviceMatrix& a) {
  const DeviceMatrix c = mirrored(bench_, a, Transpose::adjoint);
  const bool divides = call_.eigen.form == 1;
  const Routine routine = divides ? Routine::trsm : Routine::trmm;
  apply(bench_, routine, l(!divides), c);
  apply(bench_, routine, l(divides), c, From::right);
  // Where b is nearly singular its two triangles differ. The skew part moves no eigenvalue to
  // first order, but taking one triangle for the whole would turn it into an error that does.
  bench_.add_mirror(c, a, Transpose::adjoint, 0.5);
  bench_.require_success(a);
}

void Metric::restore(const DeviceMatrix& vectors) {
  const bool divides = call_.eigen.form != 3;
  apply(bench_, divides ? Routine::trsm : Routine::trmm, l(divides), vectors);
  bench_.require_success(vectors);
}

Triangular Metric::l(bool adjoint) const {
  const bool as_stored = adjoint == (call_.triangle == Triangle::upper);
  return {factor_, call_.triangle, as_stored ? Transpose::none : Transpose::adjoint};
}

void compute_standard_form(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.a, call.n, call.n, true);
  const DeviceMatrix a = load_triangle(bench, call, call.a).matrix;
  Metric(bench, call).make_standard(a);
  bench.deliver(a, outlet, part_of(call.triangle));
}

}  // namespace breakeven::offload

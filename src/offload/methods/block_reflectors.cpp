#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {
namespace {

/// The triangle t for which Q = I - v t vᴴ. With the reflectors' scalars in d, and the strict upper
/// triangle of vᴴ v in u, it is d (I + u d)⁻¹. That holds where a scalar is zero, too.
DeviceMatrix triangle_of(Workbench& bench, const Reflectors& qr) {
  const Index count = qr.tau.rows;
  const DeviceMatrix top = bench.identity(count, count);
  apply(bench, Routine::trmm, {qr.factors, Triangle::lower, Transpose::none, Diagonal::unit}, top);
  const DeviceMatrix gram = product(bench, top, Transpose::adjoint, top);
  if (const DeviceMatrix rest = qr.factors.block({count, qr.factors.rows}, {0, count});
      rest.rows > 0) {
    multiply_into(bench, {rest, Transpose::adjoint}, {rest}, gram, 1);
  }
  const DeviceMatrix t = diagonal_matrix(bench, bench.read(qr.tau));
  multiply_into(bench, {gram}, {t}, top);
  apply(bench, Routine::trsm, {top, Triangle::upper, Transpose::none, Diagonal::unit}, t,
        From::right);
  bench.require_success(t);
  return t;
}

}  // namespace

// Each block's triangle is on the diagonal of the whole one.
void compute_block_reflectors(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.a, call.m, call.n, true);
  const DeviceMatrix a = bench.matrix(call.m, call.n);
  const Index block = specs::block_of(call);
  const DeviceMatrix packed = bench.zeros(block, std::min(call.m, call.n));
  require_moderate(bench.load(call.a, a), call.scalar);
  const Reflectors qr = factor_qr(bench, a);
  require_long_columns(bench, qr);
  const DeviceMatrix t = triangle_of(bench, qr);
  std::vector<Range> blocks;
  for (Index first = 0; first < t.cols; first += block) {
    const Range cols = blocks.emplace_back(Range{first, std::min(first + block, t.cols)});
    bench.copy(t.block(cols, cols), packed.block({0, cols.size()}, cols));
  }
  bench.on_commit([blocks, from = bench.fetch(packed), to = call.c, scalar = call.scalar] {
    for (const Range cols : blocks) {
      host::copy(from.at(0, cols.begin, scalar), to.at(0, cols.begin, scalar),
                 {cols.size(), cols.size(), scalar, Part::upper}, 1);
    }
  });
  bench.deliver(a, outlet);
}

}  // namespace breakeven::offload

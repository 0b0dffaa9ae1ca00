#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"

namespace breakeven::offload {

void compute_triangular_inverse(Workbench& bench, const Call& call) {
  const Part part = part_of(call.triangle);
  // What stands in place of a unit diagonal is neither read nor written: it is often another
  // factor's, which another thread may be inverting. The rest is a triangle of one order less.
  const Index skipped = call.diagonal == Diagonal::unit ? 1 : 0;
  const Range rows = part == Part::lower ? Range{skipped, call.n} : Range{0, call.n - skipped};
  const Range cols = part == Part::lower ? Range{0, call.n - skipped} : Range{skipped, call.n};
  const Storage referenced = call.a.at(rows.begin, cols.begin, call.scalar);
  const auto outlet = bench.outlet(referenced, rows.size(), cols.size(), true);
  const DeviceMatrix a = bench.zeros(call.n, call.n);
  bench.load(referenced, a.block(rows, cols), part);
  bench.write(Numbers(static_cast<std::size_t>(skipped * call.n), 1.0),
              a.diagonal().corner(1, skipped * call.n));
  const Probes probes(bench, call.n);
  const DeviceMatrix image = product(bench, a, Transpose::none, probes.vectors);
  bench.launch({.routine = Routine::trtri,
                .triangle = call.triangle,
                .diagonal = call.diagonal,
                .n = call.n,
                .a = a.storage});
  bench.require_success(a);
  require_left_inverse(bench, a, probes, image);
  bench.deliver(a.block(rows, cols), outlet, part);
}

}  // namespace breakeven::offload

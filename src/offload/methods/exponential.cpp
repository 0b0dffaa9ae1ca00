#include "host/exponential.hpp"

#include "offload/methods/device_arithmetic.hpp"
#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"

namespace breakeven::offload {

void compute_exponential(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.c, call.n, call.n, false);
  const DeviceMatrix a = bench.matrix(call.n, call.n);
  require_moderate(bench.load(call.a, a), call.scalar);
  DeviceArithmetic side(bench);
  host::Exponential exponential(side, a.storage, call.n, call.scalar);
  if (exponential.is_overscaled()) {
    throw Unusual{Redo::graded};
  }
  const Probes probes(bench, call.n);
  const DeviceMatrix image = exponential_image(bench, a, exponential.scale(), probes.vectors);
  DeviceMatrix result{exponential.approximate(), call.n, call.n, call.scalar};
  require_same_image(bench, result, probes, image);
  result.storage = exponential.square_up(result.storage);
  bench.require_success(result);
  bench.deliver(result, outlet);
}

}  // namespace breakeven::offload

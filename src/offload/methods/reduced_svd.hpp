#pragma once

#include "offload/methods/steps.hpp"

#include <optional>

namespace breakeven::offload {

/// tall = Q u diag(values) vh, where u and vh are square and Q is that of `qr`, if there is one.
struct ReducedSvd {
  std::optional<Reflectors> qr;
  DeviceMatrix u;
  DeviceMatrix vh;
  DeviceMatrix device_values;
  std::vector<double> values;
};

/// By the workbench's method. The polar one falls back to gesvd, which is LAPACK's own, unless its
/// result is as accurate. Destroys `tall`. Throws Unusual if neither works.
ReducedSvd reduced_svd(Workbench& bench, const DeviceMatrix& tall, bool needs_vectors);

}  // namespace breakeven::offload

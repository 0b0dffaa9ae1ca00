#pragma once

#include "calibration/timing.hpp"
#include "offload/offload.hpp"
#include "routines/family.hpp"

// Each probe takes the path that real calls take. The device's throw DeviceError if it fails or
// gives a wrong result.
namespace breakeven::calibration {

/// Square calls. Empty if `executor` cannot run the family, or disagrees with `reference` about it.
Curve probe_host(const host::Executor& executor, const host::Executor& reference, Family family,
                 const Effort& effort);

/// The other shapes of a family that probe_host() has measured.
Curves probe_host_shapes(const host::Executor& executor, Family family, const Effort& effort);

/// Bytes per second through a product that is bound by memory.
double probe_host_stream(const host::Executor& executor);

struct DeviceCurves {
  Curve kernels;  ///< Of the square call.
  Curves calls;   ///< Of each shape and method too.
};

DeviceCurves probe_device(offload::ActiveDevice& device, const host::Executor& reference,
                          Family family, const Effort& effort, const Limits& limits);

double probe_device_stream(offload::ActiveDevice& device, const host::Executor& reference,
                           const Limits& limits);

LinkProfile probe_link(offload::ActiveDevice& device, const Effort& effort, const Limits& limits);

/// Runs one small gemm, which makes the back end load what its first call needs.
void warm_up(offload::ActiveDevice& device);

}  // namespace breakeven::calibration

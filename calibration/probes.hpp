#pragma once

#include "calibration/timing.hpp"
#include "offload/offload.hpp"
#include "policy/gauge.hpp"
#include "routines/family.hpp"

#include <breakeven/errors.hpp>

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

/// A call like this one, with about 1 / divisor³ of its flops.
Call shrunk(Call call, Index divisor);

/// The least time of some runs of a call of this shape. Infinite if `executor` cannot run it.
double time_sample(const host::Executor& executor, const Call& shape, int runs);

struct DeviceCurves {
  Curve kernels;  ///< Of the square call.
  Curves calls;   ///< Of each shape and method too.
};

DeviceCurves probe_device(offload::ActiveDevice& device, const host::Executor& reference,
                          Family family, const Effort& effort, const Limits& limits);

/// The kernel of an emulated gemm. Nothing if it cannot be tried within these limits, and an empty
/// curve if it fails or is wrong: that is no fault of the device's native work.
std::optional<Curve> probe_emulation(offload::ActiveDevice& device, const host::Executor& reference,
                                     Family gemm, const Effort& effort, const Limits& limits);

double probe_device_stream(offload::ActiveDevice& device, const host::Executor& reference,
                           const Limits& limits);

LinkProfile probe_link(offload::ActiveDevice& device, const Effort& effort, const Limits& limits);

struct WrongResult : DeviceError {
  using DeviceError::DeviceError;
};

/// The small call on which a side's result is compared.
Call checked_call(Family family);

/// Compares that result with the host's. Throws WrongResult.
void check_device(offload::ActiveDevice& device, const host::Executor& reference, Family family,
                  const Limits& limits);

// These call nothing on the host, and use one thread.

/// Runs calls of a family, which makes the back end load what the like need.
void load_kernels(offload::ActiveDevice& device, Family family, Limits limits);

/// The family, and those of the BLAS kernels that its first method runs. Loading it loads them all.
FamilySet loaded_with(Family family);

/// Runs a small gemm, for what every first call needs.
void warm_up(offload::ActiveDevice& device);

/// The most that so many threads can stage in a second, however fast the link.
constexpr double staging_ceiling(int threads) { return 5e9 * threads; }

/// The rate that `threads` can be expected to stage at, from plain copies of pinned memory. Those
/// are too short, and need the host too little, for the program's own threads to hold them all up.
double gauge_link(offload::ActiveDevice& device, int threads);

/// That rate and this type's, from two gemms; and if FP64 is slow, the emulated one too.
Gauge gauge_device(offload::ActiveDevice& device, ScalarType scalar, const Limits& limits);

}  // namespace breakeven::calibration

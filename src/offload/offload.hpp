#pragma once

#include "host/executor.hpp"
#include "offload/active_device.hpp"

#include <breakeven/decision.hpp>

namespace breakeven::offload {

struct Outcome {
  /// `cpu` means that the call is still wholly to do, and its inputs are intact.
  Side side = Side::gpu;
  Redo redo = Redo::none;
  std::string message{};
  Index info = 0;
  double kernel_seconds = 0;
  /// After a failure: whether an output's twin may no longer hold its input.
  bool wrote_twin = false;
  /// The one that gave the result.
  Method method = Method::any;
  Survey survey{};
};

/// Brings the inputs that only their twins hold to the host, given Outcome::wrote_twin. It may
/// throw.
using FetchInputs = std::function<void(bool wrote_twin)>;

/// Whether the device has what the call's method needs, or if it names none, what one that is not
/// emulated does.
bool has_kernels(ActiveDevice& device, const Call& call);

/// Whether the call is within the device's limits and budget.
bool can_run(ActiveDevice& device, const Call& call, const Limits& limits);

/// Runs a call that is not trivial. If the device fails after part of the result is written,
/// `host` computes the rest. With `timed`, it also measures the kernels.
///
/// Of a solver's or eigensolver's a, the host must have the diagonal even if there is a twin.
Outcome run(ActiveDevice& device, const Call& call, Limits limits, const host::Executor& host,
            bool timed = false, const FetchInputs& fetch_inputs = {});

}  // namespace breakeven::offload

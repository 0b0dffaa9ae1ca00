#pragma once

#include "engine/engine.hpp"
#include "engine/host_side.hpp"

#include <breakeven/context.hpp>

namespace breakeven::engine {

struct CalibrationRequest {
  std::vector<Family> families{};
  bool thorough = false;
  /// Measure what the profile already has, too.
  bool again = false;
  decltype(CalibrationOptions::progress) progress{};
  bool uses_device = true;
};

/// A request that the user made, with no families yet.
CalibrationRequest request_for(const CalibrationOptions& options);

/// gemm in FP64 and FP32, and both solves in FP64.
std::vector<Family> basic_families();

/// Measures the link and some families on both sides, and adds them to the engine's profile. A
/// device that fails is retired. Unless the request says otherwise it skips what the profile has,
/// and gives up if another process goes on calibrating for longer than this one would.
void calibrate(Engine& engine, const HostSide& host, const HostIdentity& identity,
               CalibrationRequest request);

}  // namespace breakeven::engine

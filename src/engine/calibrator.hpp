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
  /// How long to wait for another process that is calibrating. After that it gives up, unless
  /// `again` is set.
  double wait_seconds = 0;
  decltype(CalibrationOptions::progress) progress{};
  /// Try a device again although the profile says that it failed.
  bool retries_device = false;
  bool uses_device = true;
};

/// A request that the user made, with no families yet.
CalibrationRequest request_for(const CalibrationOptions& options);

/// How many of the usual time boxes a family's probes get. A decomposition is so slow at small
/// sizes that one box would end below those at which the device starts to win.
double time_boxes(Family family);

/// gemm in FP64 and FP32, and both solves in FP64.
std::vector<Family> basic_families();

/// Whether a profile entry has all that calibrate() would add to it for this family.
bool is_measured(const HostProfile& entry, const HostSide& host, Family family);
bool is_measured(const DeviceProfile& entry, Family family);

/// Whether the profile has all that a request asks for.
bool is_complete(Engine& engine, const HostSide& host, const HostIdentity& identity,
                 const CalibrationRequest& request);

/// Measures the link and some families on both sides, and adds them to the engine's profile.
/// A device that fails is retired. The caller holds Engine::calibrating.
void calibrate(Engine& engine, const HostSide& host, const HostIdentity& identity,
               const CalibrationRequest& request);

}  // namespace breakeven::engine

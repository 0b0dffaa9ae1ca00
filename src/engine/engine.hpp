#pragma once

#include "engine/job_routes.hpp"
#include "engine/measurements.hpp"
#include "engine/trace.hpp"
#include "fleet/fleet.hpp"

namespace breakeven::engine {

/// What all the host libraries of one Context share: the options, the device and the profile.
struct Engine {
  /// Throws InvalidArgument or ProfileError.
  explicit Engine(Options settings);

  /// For a device with this much memory.
  [[nodiscard]] Limits limits(std::size_t memory_bytes) const;

  /// The same for one family's calls, which under a launcher may have to fit on every rank.
  [[nodiscard]] Limits limits(std::size_t memory_bytes, Family family) const;

  /// For a call that has no model yet. If another rank is calibrating it sleeps until that is
  /// done, and it takes in what the others have saved. Does nothing outside a job.
  void follow_other_ranks();

  /// The device's entry. Until it starts, that is the one that this selection has led to before,
  /// or failing that the one last measured on such a machine.
  [[nodiscard]] std::optional<DeviceProfile> device_entry(const Profile& profile) const;

  /// Whether the profile tells which card this selection leads to, without starting it.
  [[nodiscard]] bool knows_selected_device(const Profile& profile) const;

  /// That of another of the fleet, if it has started.
  [[nodiscard]] std::optional<DeviceProfile> device_entry(const Profile& profile,
                                                          const fleet::DeviceSlot& slot) const;

  const Options options;
  /// Empty unless a launcher started this process as one of several.
  const std::optional<system::Rank> rank;
  const int threads;
  const FamilySet routed;
  const MethodSet forced_methods;
  /// With no BLAS filled in.
  const HostIdentity machine;
  const std::string device_signature;
  /// See DeviceProfile::selections.
  const std::string selection;
  const JobRoutes job_routes;
  Measurements measurements;
  Trace trace{Trace::Detail::every_call};
  Trace summary{Trace::Detail::brief};  ///< For `breakeven run --summary`.
  fleet::DeviceSlot device;             ///< The first to start.
  fleet::Fleet fleet{device, options, threads};
  std::mutex calibrating;
};

/// The limits that `options` set on a pipeline that has one of `parts` of the device's budget.
Limits limits_for(const Options& options, int threads, std::size_t memory_bytes, int parts = 1);

}  // namespace breakeven::engine

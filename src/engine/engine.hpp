#pragma once

#include "cache/history.hpp"
#include "cache/measurements.hpp"
#include "engine/fatal_calls.hpp"
#include "engine/job_routes.hpp"
#include "engine/sign_rule.hpp"
#include "engine/starter.hpp"
#include "fleet/fleet.hpp"
#include "residency/keeper.hpp"
#include "tracing/tally.hpp"
#include "tracing/trace.hpp"

namespace breakeven::engine {

/// Gives seconds from any fixed moment.
using Clock = double (*)();

double steady_seconds();

/// What the routers of several host libraries share: the options, the devices and their budgets,
/// the profile, and the record of calls.
struct Engine {
  /// Throws InvalidArgument or ProfileError.
  explicit Engine(Options settings, Clock time = steady_seconds);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Saves what this run has shown.
  void remember() noexcept;

  /// The gauge, with the profile's memory and start-up of the lead device if no run has seen those.
  [[nodiscard]] Gauge known_device();

  /// For a device with this much memory.
  [[nodiscard]] Limits limits(std::size_t memory_bytes) const;

  /// The same for one family's calls, which under a launcher may have to fit on every rank.
  [[nodiscard]] Limits limits(std::size_t memory_bytes, Family family) const;

  /// A device's entry. Until it starts, that is the one that its selection has led to before, or
  /// failing that the one last measured on such a machine.
  [[nodiscard]] std::optional<DeviceProfile> device_entry(const Profile& profile,
                                                          const fleet::DeviceSlot& slot) const;

  /// Whether the profile tells which card a slot's selection leads to, without starting it.
  [[nodiscard]] bool knows_card(const Profile& profile, const fleet::DeviceSlot& slot) const;

  const Options options;
  /// What calls and starts are timed by.
  const Clock clock;
  /// Empty unless a launcher started this process as one of several.
  const std::optional<system::Rank> rank;
  const bool presumes;
  const int threads;
  const FamilySet routed;
  const MethodSet forced_methods;
  /// With no BLAS filled in.
  const HostIdentity machine;
  const std::string device_signature;
  const JobRoutes job_routes;
  const SignRule sign_rule;
  cache::Measurements measurements;
  tracing::Trace trace{tracing::Trace::Detail::every_call};
  tracing::Trace summary{tracing::Trace::Detail::brief};  ///< For `breakeven run --summary`.
  fleet::Fleet fleet;
  tracing::Tally tally{fleet};
  /// Stands for the machine, the choice of device and the profile, in what is remembered.
  const std::uint64_t setting;
  cache::History history;
  /// A calibration's progress callback may make a Context on the same engine, and so come back.
  std::recursive_mutex calibrating;
  bool is_calibrating = false;
  FatalCalls fatal_calls;
  residency::Keeper keeper{Seconds(options.idle_seconds)};
  Starter starter{*this};
};

/// Whether missing curves are presumed, and calls are remembered across runs.
inline bool presumes_with(const Options& options) {
  return options.calibrate != Calibrate::never && !options.reproducible;
}

/// The limits that `options` set on a pipeline that has one of `parts` of the device's budget.
Limits limits_for(const Options& options, int threads, std::size_t memory_bytes, int parts = 1);

}  // namespace breakeven::engine

#pragma once

#include "engine/history.hpp"
#include "engine/job_routes.hpp"
#include "engine/measurements.hpp"
#include "engine/preparation.hpp"
#include "engine/sign_rule.hpp"
#include "engine/tally.hpp"
#include "engine/trace.hpp"
#include "fleet/fleet.hpp"

namespace breakeven::engine {

/// What the routers of several host libraries share: the options, the devices and their budgets,
/// the profile, and the record of calls.
struct Engine {
  /// Throws InvalidArgument or ProfileError.
  explicit Engine(Options settings);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Of the lead device, from the profile or an earlier run. 0 if neither has seen it.
  [[nodiscard]] std::size_t known_memory_bytes();

  /// For a device with this much memory.
  [[nodiscard]] Limits limits(std::size_t memory_bytes) const;

  /// The same for one family's calls, which under a launcher may have to fit on every rank.
  [[nodiscard]] Limits limits(std::size_t memory_bytes, Family family) const;

  /// For a call that has no model yet. If another rank is calibrating it sleeps until that is
  /// done, and it takes in what the others have saved. Does nothing outside a job.
  void follow_other_ranks();

  /// A device's entry. Until it starts, that is the one that its selection has led to before, or
  /// failing that the one last measured on such a machine.
  [[nodiscard]] std::optional<DeviceProfile> device_entry(const Profile& profile,
                                                          const fleet::DeviceSlot& slot) const;

  /// Whether the profile tells which card a slot's selection leads to, without starting it.
  [[nodiscard]] bool knows_card(const Profile& profile, const fleet::DeviceSlot& slot) const;

  [[nodiscard]] bool is_calibrating_here() const {
    return calibrating_for_user == std::this_thread::get_id();
  }

  const Options options;
  /// Empty unless a launcher started this process as one of several.
  const std::optional<system::Rank> rank;
  /// Whether the device starts behind the program. Ranks and reproducible runs must not depend on
  /// when it is ready.
  const bool starts_early;
  /// Whether, besides, estimates stand in for missing curves and calls are remembered across runs.
  const bool estimates;
  const int threads;
  const FamilySet routed;
  const MethodSet forced_methods;
  /// With no BLAS filled in.
  const HostIdentity machine;
  const std::string device_signature;
  const JobRoutes job_routes;
  const SignRule sign_rule;
  Measurements measurements;
  Trace trace{Trace::Detail::every_call};
  Trace summary{Trace::Detail::brief};  ///< For `breakeven run --summary`.
  fleet::Fleet fleet;
  Tally tally{fleet};
  /// Stands for the machine, the choice of device and the profile, in what is remembered.
  const std::uint64_t setting;
  /// system::settings_hash() when it was made.
  const std::uint64_t variables = system::settings_hash();
  History history;
  std::mutex calibrating;
  /// The thread that holds that for a calibration which the user asked for, and calls their
  /// callback.
  std::atomic<std::thread::id> calibrating_for_user{};
  /// Last, since its thread uses all the rest.
  Preparation preparation{*this};
};

/// Engine::estimates, for one with these options.
bool estimates_with(const Options& options, const std::optional<system::Rank>& rank);

/// The limits that `options` set on a pipeline that has one of `parts` of the device's budget.
Limits limits_for(const Options& options, int threads, std::size_t memory_bytes, int parts = 1);

}  // namespace breakeven::engine

#pragma once

#include "basics/own_call.hpp"
#include "engine/calibrator.hpp"
#include "engine/host_gauge.hpp"
#include "policy/learning.hpp"
#include "policy/split.hpp"
#include "residency/resident_call.hpp"

#include <deque>
#include <unordered_map>

namespace breakeven::engine {

/// Copies within the host that a call needs whichever side runs it. They count in its times.
struct HostCopies {
  double bytes = 0;
  std::function<void()> before{};
  std::function<void()> after{};  ///< Only if the call succeeds.
};

/// What a caller may ask of one call.
struct Request {
  std::optional<Mode> mode{};
  /// Overrules the model on whether a gemm is shared out.
  std::optional<bool> split{};
  /// If it is set, a call that stays on the host is this and nothing else.
  OwnCall own_call{};
  /// If it is set, it makes the operands ready for the device, and counts in that side's time.
  /// Unless it returns 0, they hold what only the host should see.
  OwnCall prepare{};
  /// If it is set, it takes the device's result, and counts in that side's time too. Unless it
  /// returns 0, the own call is made after all.
  OwnCall finish{};
  const HostCopies* copies = nullptr;
};

/// What happened to a call.
struct Outcome {
  Decision decision;
  Index info = 0;
  bool ran_own_call = false;
  Method method = Method::any;  ///< The one that the device ran.
  Index repeats = 1;            ///< The most of any large input: see Keeper::Use.
};

/// The profile as it bears on one router. Immutable.
struct Snapshot {
  Snapshot(Engine& engine, const HostIdentity& identity, bool has_eigen);

  unsigned version;
  std::size_t started_devices;
  /// The devices that a call may be sent to.
  std::vector<std::size_t> in_play;
  /// Of the host with each device.
  std::vector<Model> models{};
  /// The saved verdict on a device that has not been tried in this process.
  std::optional<UnusedDevice> saved_failure{};
  /// By family, and 0 until it is first needed.
  mutable std::array<std::atomic<double>, family_count> thresholds{};

  /// For questions about the host alone.
  [[nodiscard]] const Model& host_model() const { return models.front(); }
  [[nodiscard]] const Model& model_of(std::size_t device) const;
  /// The least of the models' thresholds.
  [[nodiscard]] double bypass_threshold(Family family) const;
};

/// Decides, runs and records the calls of one CPU side. Thread-safe.
class Router {
 public:
  /// `mode` is that of the calls that name none. With `cpu`, it measures no device.
  Router(Engine& engine, HostSide host, Mode mode);

  /// `call` must be valid.
  Outcome run(const Call& call, const Request& request = {});

  /// What run() would decide now, as if no other call were running. It may time a small sample.
  [[nodiscard]] Decision predict(const Call& call, Mode mode);

  /// Calls of up to this many flops can go straight to the host, unseen. Negative if none can.
  [[nodiscard]] double bypass_flops(Family family, std::optional<Mode> requested = {});

  void calibrate(CalibrationRequest request);

  /// The result stays valid for as long as the router.
  const Snapshot& snapshot();

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] const HostSide& host() const { return host_; }

 private:
  using Residents = residency::ResidentCall;
  using Keeper = residency::Keeper;

  /// A call on its way through the router.
  struct Flight {
    const Call& call;
    Mode mode;
    Residents* residents = nullptr;
    Plan plan{};
    std::optional<fleet::Fleet::Booking> booking{};
    fleet::ExitWatch exit{};
    /// To price the call as it would be if all of these were on the device already.
    std::span<const Keeper::Use> as_if_kept{};
  };

  /// With the BLAS's thread count as it is now.
  [[nodiscard]] HostIdentity identity() const;

  // Planning, in router_plan.cpp. It changes nothing that a later choice depends on.
  [[nodiscard]] static std::uint64_t key_for(const Snapshot& now, const Call& call,
                                             std::size_t device = 0,
                                             Provider provider = Provider::blas);
  [[nodiscard]] State state_for(const Snapshot& now, Family family, Mode mode,
                                std::size_t device) const;
  /// Empty unless the call is small, or is decided for a whole job.
  std::optional<Plan> fixed_plan(const Flight& flight);
  /// Unless `may_wait`, the call stays on the host.
  Plan plan_for(const Flight& flight, bool may_wait);
  std::size_t least_loaded(const Snapshot& now, const Call& call);
  Limits limits_on(std::size_t device, Family family);

  /// Plans the call and books its device.
  void book(Flight& flight, bool may_wait = true);
  /// Times samples of a call whose host side has no curve, and returns whether it did.
  bool sample_host(Flight& flight);
  bool check_guess(const Call& call, const Plan& plan);
  /// Leaves the flight with a plan that can run now.
  void settle(Flight& flight);
  /// Returns the time that the call took there, without the moves of resident matrices.
  double try_device(std::size_t device, const Call& call, Residents* residents, Outcome& outcome,
                    bool has_company = false);
  double run_whole(Flight& flight, const Request& request, Outcome& outcome);
  /// Leaves in the flight the plan that it followed.
  Outcome route_and_run(Flight& flight, const Request& request);
  void learn(const Flight& flight, double seconds, Method ran);

  // Keeping operands, in router_keep.cpp.
  Keeper::Terms keeping_terms(const Call& call, Mode mode);
  /// Runs the call with whatever is kept or resident.
  Outcome run_with_copies(const Call& given, const Request& request);
  /// Tells the Keeper what came of a call.
  void account_for(Flight& flight, std::span<const Keeper::Use> uses, const Keeper::Terms& terms,
                   Outcome& outcome);
  double gain_by_keeping(Flight& flight, std::span<const Keeper::Use> uses, const Decision& ran);

  // Sharing a gemm, in router_split.cpp.
  std::optional<Split> plan_split(const Flight& flight, bool forced);
  void run_split(const Call& call, const Split& split, Decision& decision);

  template <class Action>
  double seconds_of(const Action& action) const {
    const double start = engine_.clock();
    action();
    return engine_.clock() - start;
  }

  Engine& engine_;
  HostSide host_;
  Mode mode_;
  HostIdentity identity_;

  std::mutex mutex_;
  /// Old ones stay, because calls read them without a lock. Each calibration adds one for each of
  /// the BLAS's thread counts.
  std::deque<Snapshot> snapshots_;
  std::atomic<const Snapshot*> current_{nullptr};
  std::unordered_map<std::uint64_t, SplitExperience> split_experience_;
  HostGauge host_gauge_{host_};
};

}  // namespace breakeven::engine

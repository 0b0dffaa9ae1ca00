#pragma once

#include "basics/own_call.hpp"
#include "engine/calibrator.hpp"
#include "engine/host_gauge.hpp"
#include "policy/demand.hpp"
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

struct Result {
  Decision decision;
  Index info = 0;
  bool ran_own_call = false;
  Method method = Method::any;  ///< The one that the device ran.
};

/// The profile as it bears on one router. Immutable.
struct Snapshot {
  unsigned version;
  std::size_t started_devices;
  /// Of the host with each device.
  std::vector<Model> models{};
  /// The saved verdict on a device that has not been tried in this process.
  std::optional<UnusedDevice> saved_failure{};
  FamilySet host_measured{};
  FamilySet device_measured{};
  std::array<double, family_count> host_only_flops{};

  /// For questions about the host alone.
  [[nodiscard]] const Model& host_model() const { return models.front(); }
  [[nodiscard]] const Model& model_of(std::size_t device) const;
};

/// Decides, runs and records the calls of one CPU side. Thread-safe.
class Router {
 public:
  /// `mode` is that of the calls that name none. With `cpu`, it measures no device.
  Router(Engine& engine, HostSide host, Mode mode);

  /// `call` must be valid.
  Result run(const Call& call, const Request& request = {});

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
  /// A plan, and what it was made from.
  struct Route {
    Plan plan{};
    State state{};
    std::size_t device = 0;
    std::uint64_t key = 0;
    /// Whether it is decided afresh each time, with nothing to learn.
    bool is_fixed = false;
    /// Set if it lacks curves, and estimates stand in for them.
    std::optional<HostRate> host_rate{};
    /// Whether the device cannot be got ready for it.
    bool is_barred = false;
    std::optional<fleet::Fleet::Booking> booking{};
    std::optional<Split> split{};
    fleet::ExitWatch exit{};
  };

  /// With the BLAS's thread count as it is now.
  [[nodiscard]] HostIdentity identity() const;
  [[nodiscard]] static std::uint64_t key_for(const Snapshot& now, const Call& call,
                                             std::size_t device = 0,
                                             Provider provider = Provider::blas);

  Snapshot take_snapshot();
  [[nodiscard]] State state_for(const Snapshot& now, Family family, Mode mode,
                                std::size_t device) const;
  [[nodiscard]] bool awaits_calibration(const Snapshot& now, Family family, Mode mode) const;
  void calibrate_if_worthwhile(const Snapshot& now, const Call& call);
  double rough_seconds(const Snapshot& now, const Call& call);
  /// Returns whether the call is small or decided for a whole job, and has been routed as such.
  bool find_fixed_route(const Snapshot& now, const Call& call, Mode mode, bool is_stranded,
                        Route& route);
  void find_route(const Call& call, Mode mode, const residency::ResidentCall* residents,
                  Route& route);
  std::size_t least_loaded(const Snapshot& now, const Call& call);
  void plan_route(const Call& call, Mode mode, const residency::ResidentCall* residents,
                  Route& route);
  void plan_with_experience(const Snapshot& now, const Call& call, Route& route);
  /// Calls of up to this many flops are not worth a look while their family has no curves.
  double unheeded_flops(Family family);
  HostRate host_rate_for(const Snapshot& now, const Call& call, Mode mode);
  double start_up_seconds(const Snapshot& now, std::size_t device);
  double wait_seconds(const Snapshot& now, const Call& call, const Route& route);

  // Each of these returns whether the call must be planned again.
  bool await_device(const Call& call, Route& route);
  bool look_ahead(const Call& call, const Route& route);
  bool sample_host(const Call& call, const Route& route);

  void look_back(const Call& call, const Route& route, double seconds);
  Limits limits_on(std::size_t device, Family family);
  /// Returns the time that the call took there, without the moves of resident matrices.
  double try_device(std::size_t device, const Call& call, residency::ResidentCall* residents,
                    Result& result, bool has_company = false);
  double run_whole(const Call& call, Route& route, residency::ResidentCall* residents,
                   const Request& request, Result& result);
  Result route_and_run(const Call& call, const Request& request);
  Result run_with_copies(const Call& call, const Request& request);
  void learn(const Call& call, const Route& route, double seconds, Method ran);
  std::optional<Split> plan_split(const Snapshot& now, const Call& call, const Route& route,
                                  bool forced);
  void run_split(const Call& call, const Split& split, Decision& decision);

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
  Demand demand_;
  HostGauge host_gauge_{host_, engine_.summary};
  std::array<std::atomic<double>, scalar_types.size()> rough_flops_per_second_{};
};

}  // namespace breakeven::engine

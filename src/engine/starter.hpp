#pragma once

#include "cache/track_record.hpp"
#include "fleet/exit_gate.hpp"
#include "host/executor.hpp"
#include "policy/choose.hpp"
#include "policy/ledger.hpp"
#include "system/seat.hpp"

#include <condition_variable>
#include <deque>
#include <set>

namespace breakeven::engine {

struct Engine;

/// Gets the devices ready behind the program: starts them when a Ledger says so, gauges the lead,
/// and loads the kernels that calls have wanted. Thread-safe.
class Starter {
 public:
  explicit Starter(Engine& engine);
  Starter(const Starter&) = delete;
  Starter& operator=(const Starter&) = delete;
  ~Starter();

  /// Starts the device if the options or the program's last run say so.
  void at_launch();

  /// What a call must gain to wait for a device in this state.
  [[nodiscard]] double wait_seconds(const Call& call, DeviceState state, bool has_curves);

  /// Takes in a call that is about to stay on the host for this long, and may start the device.
  void foresee(const Call& call, const Plan& plan, double host_seconds);

  /// Whether a call cannot go to its device until prepare() has succeeded.
  [[nodiscard]] bool must_prepare(const Call& call, const Plan& plan);

  /// Waits for the device to start, and compares a routine that has no curves with `reference`. A
  /// device that differs is retired. Returns false if the call has to do without the device.
  bool prepare(const Call& call, const Plan& plan, const host::Executor& reference);

  /// Takes in a call that has ended. `has_failed_before` is the profile's verdict on the device.
  void observe(const Call& call, const Plan& plan, double seconds, bool has_failed_before);

  /// Counts time that one more device would have saved, and starts it once that has paid for it.
  void pass_up_spare(double gain_seconds);

  /// Saves what this run has shown.
  void remember() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // These need the mutex, and those that take the lock let go of it for a while.
  Ledger& ledger();
  bool take_seat(bool has_calls = true);
  void start(Lock& lock, bool has_calls = true);
  void request_warm_up(Lock& lock, const Call& call, double host_seconds);
  void wake_worker(Lock& lock);

  bool await_start(Family family, double gain_seconds);
  bool check(std::size_t device, Family family, const host::Executor& reference);
  void work();
  void warm_up(const Call& call, double host_seconds);
  void start_lead();
  void gauge(ScalarType scalar);

  Engine& engine_;
  std::optional<cache::TrackRecord> track_record_;

  std::mutex mutex_;
  /// Notified each time that the worker has finished a step.
  std::condition_variable progress_;
  std::optional<system::Seat> seat_;
  std::optional<Ledger> ledger_;
  std::optional<Ledger> spare_ledger_;
  /// The calls whose kernels are to be loaded, each with its time on the host.
  std::deque<std::pair<Call, double>> warm_ups_;
  FamilySet requested_;
  FamilySet warm_;
  std::set<std::pair<std::size_t, std::size_t>> checked_;
  bool has_tried_ = false;
  bool is_working_ = false;
  bool is_stopping_ = false;

  /// Held while the device is timed.
  std::mutex gauging_;
  bool has_noted_start_ = false;
  std::bitset<scalar_types.size()> gauged_;

  fleet::BackgroundTask worker_;
};

}  // namespace breakeven::engine

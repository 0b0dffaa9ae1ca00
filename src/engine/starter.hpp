#pragma once

#include "host/executor.hpp"
#include "policy/choose.hpp"
#include "policy/ledger.hpp"

#include <mutex>
#include <set>

namespace breakeven::engine {

struct Engine;

/// Gets the devices ready for calls: starts them when a Ledger says so, loads the kernels that
/// calls have wanted, and gauges and checks them. A server starts a device behind the program.
/// The rest is done on the thread of a call that has something to gain by it. Thread-safe.
class Starter {
 public:
  explicit Starter(Engine& engine) : engine_(engine) {}

  /// Catches up with the server, before a call is planned.
  void look();

  /// What a call must gain to wait for a device in this state.
  [[nodiscard]] double wait_seconds(const Call& call, DeviceState state, bool has_curves);

  /// Takes in a call that is about to stay on the host for this long, and may ask for the device.
  void foresee(const Call& call, const Plan& plan, double host_seconds);

  /// Whether a call cannot go to its device until prepare() has succeeded.
  [[nodiscard]] bool must_prepare(const Call& call, const Plan& plan);

  /// Waits for the device to start, and compares a routine that has no curves with `reference`. A
  /// device that differs is retired. Returns false if the call has to do without the device.
  bool prepare(const Call& call, const Plan& plan, const host::Executor& reference);

  /// Starts the lead device on this thread, and saves how that went.
  void start_lead();

  /// Takes in a call that has ended. `has_failed_before` is the profile's verdict on the device.
  void observe(const Call& call, const Plan& plan, double seconds, bool has_failed_before);

  /// Counts time that one more device would have saved, and starts it once that has paid for it.
  void pass_up_spare(double gain_seconds);

 private:
  // These need the mutex.
  Ledger& ledger();
  [[nodiscard]] bool has_kernels(Family family);
  void ask_server();

  [[nodiscard]] bool may_start_here();
  void want_kernels(Family family, double worth_seconds);
  bool await_start(Family family, double gain_seconds);
  bool check(std::size_t device, Family family, const host::Executor& reference);
  void gauge(ScalarType scalar);

  Engine& engine_;

  std::mutex mutex_;
  std::optional<Ledger> ledger_;
  std::optional<Ledger> spare_ledger_;
  /// Whether the server has started the lead device, and only this process's part is left.
  bool is_prepared_ = false;
  /// The type in which the device is to be gauged again, once it has started.
  std::optional<ScalarType> second_chance_;
  /// What each family's calls would have given for their kernels to be loaded.
  std::array<double, family_count> offered_seconds_{};
  FamilySet warm_;
  std::set<std::pair<std::size_t, std::size_t>> checked_;
  std::atomic<bool> has_noted_start_{false};
};

}  // namespace breakeven::engine

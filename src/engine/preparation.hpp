#pragma once

#include "engine/track_record.hpp"
#include "fleet/exit_gate.hpp"
#include "host/executor.hpp"
#include "policy/estimate.hpp"
#include "system/seat.hpp"

#include <deque>
#include <set>

namespace breakeven::engine {

struct Engine;

/// Gets the device ready behind the program: starts it, gauges it, and loads the kernels that calls
/// have wanted. Thread-safe.
class Preparation {
 public:
  /// The gain passed up that starts the device.
  static constexpr double early_gain_seconds = 0.08;

  explicit Preparation(Engine& engine);
  Preparation(const Preparation&) = delete;
  Preparation& operator=(const Preparation&) = delete;
  ~Preparation();

  /// Starts the device if the options or the program's last run say so.
  void at_launch();

  /// Asks for a call's kernels, to be loaded once the device has started.
  void wish(const Call& call, double host_seconds);

  /// Starts the device if a coming call's gain, with that passed up so far, is enough.
  void foresee(double gain_seconds, double start_up_seconds);
  void pass_up(double gain_seconds, double start_up_seconds);

  /// If Gauge::doubt() says so, gauges the device anew and forgets its times for calls of this key.
  void doubt(const Call& call, std::uint64_t key, double host_seconds);

  /// What is left of a start that takes `start_up_seconds` in all.
  [[nodiscard]] double remaining_seconds(double start_up_seconds);

  [[nodiscard]] bool is_warm(Family family);
  [[nodiscard]] bool is_checked(std::size_t device, Family family);

  /// Starts the lead device, and waits. False if too many processes have.
  bool start_and_wait();

  /// Does at once all that a family with no curves needs of a device that has started. One whose
  /// result differs from `reference`'s is retired.
  void finish(std::size_t device, Family family, const host::Executor& reference);

  /// Saves what this run has shown.
  void remember() noexcept;

  [[nodiscard]] TrackRecord* track_record() { return track_record_ ? &*track_record_ : nullptr; }

 private:
  enum class Need : std::uint8_t { calls, none_yet };

  struct Wish {
    Call call;
    /// Infinite unless the wish was made on a presumption.
    double host_seconds;
  };

  [[nodiscard]] bool is_stopped();

  // These need the mutex.
  bool take_seat(Need need);
  void start(Need need = Need::calls);
  [[nodiscard]] double enough_seconds(double start_up_seconds);

  void rouse(std::unique_lock<std::mutex>& lock);
  void work();
  std::optional<Wish> next_wish();
  void fulfil(const Wish& wish);
  bool start_lead();
  void gauge(ScalarType scalar, bool again);

  Engine& engine_;
  std::optional<TrackRecord> track_record_;

  std::mutex mutex_;
  std::optional<system::Seat> seat_;
  std::optional<bool> is_wary_;
  std::optional<std::chrono::steady_clock::time_point> began_;
  double passed_up_seconds_ = 0;
  std::deque<Wish> wishes_;
  FamilySet wished_;
  FamilySet warm_;
  std::set<std::pair<std::size_t, std::size_t>> checked_;
  bool is_working_ = false;
  bool is_stopping_ = false;

  /// Held while the device is timed.
  std::mutex gauging_;
  bool has_noted_start_ = false;
  std::bitset<scalar_types.size()> gauged_;

  fleet::BackgroundTask worker_;
};

}  // namespace breakeven::engine

#pragma once

#include "engine/track_record.hpp"
#include "fleet/exit_gate.hpp"
#include "host/executor.hpp"
#include "policy/estimate.hpp"
#include "system/seat.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <set>

namespace breakeven::engine {

struct Engine;

/// Gets the device ready behind the program: starts it, gauges it, and loads the kernels that calls
/// have wanted. Thread-safe.
class Preparation {
 public:
  /// Calls that stayed on the host although a device that was ready would have been faster.
  struct PassedUp {
    double host_seconds = 0;
    double gain_seconds = 0;

    PassedUp operator+(const PassedUp& other) const {
      return {host_seconds + other.host_seconds, gain_seconds + other.gain_seconds};
    }
  };

  /// The host's time in those that starts the device.
  static constexpr double early_host_seconds = 0.08;

  explicit Preparation(Engine& engine);
  Preparation(const Preparation&) = delete;
  Preparation& operator=(const Preparation&) = delete;
  ~Preparation();

  /// Starts the device if the options or the program's last run say so.
  void at_launch();

  /// Asks for a call's kernels, to be loaded once the device has started.
  void wish(const Call& call, double host_seconds);

  /// Starts the device if a coming call, with those so far, is enough.
  void foresee(const PassedUp& call, double start_up_seconds);
  void pass_up(const PassedUp& call, double start_up_seconds);

  /// Beside a busy BLAS the start takes twice as long, and slows the BLAS as much. So once it has
  /// cost a program more than is left of it, one call stands aside, for at most twice that cost.
  /// Returns whether this one did.
  bool make_way(Family family, double start_up_seconds);

  /// If Gauge::doubt() says so, gauges the device anew and forgets its times for calls of this key.
  void doubt(const Call& call, std::uint64_t key, double host_seconds);

  /// What is left of a start that takes `start_up_seconds` in all.
  [[nodiscard]] double remaining_seconds(double start_up_seconds);

  [[nodiscard]] bool is_warm(Family family);
  [[nodiscard]] bool is_checked(std::size_t device, Family family);

  /// Starts the lead device, and waits. False if too many processes have, or if a start that is
  /// under way outlasts twice the gain passed up, with the `gain_seconds` of the call that waits.
  bool start_and_wait(double gain_seconds);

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
  [[nodiscard]] bool is_starting();

  // These need the mutex.
  bool take_seat(Need need);
  void start(Need need = Need::calls);
  [[nodiscard]] bool is_enough(const PassedUp& calls, double start_up_seconds);

  // These let go of it for a while.
  void rouse(std::unique_lock<std::mutex>& lock);
  /// False if twice the gain passed up, with `gain_seconds`, went by before `is_done`.
  bool await_worker(std::unique_lock<std::mutex>& lock, double gain_seconds,
                    const std::function<bool()>& is_done);

  void work();
  std::optional<Wish> next_wish();
  void fulfil(const Wish& wish);
  void start_lead();
  void gauge(ScalarType scalar, bool again);

  Engine& engine_;
  std::optional<TrackRecord> track_record_;

  std::mutex mutex_;
  /// Told each time that the worker has finished a step.
  std::condition_variable progress_;
  std::optional<system::Seat> seat_;
  std::optional<bool> is_wary_;
  std::optional<std::chrono::steady_clock::time_point> began_;
  PassedUp passed_up_;
  std::deque<Wish> wishes_;
  FamilySet wished_;
  FamilySet warm_;
  std::set<std::pair<std::size_t, std::size_t>> checked_;
  bool has_made_way_ = false;
  bool is_working_ = false;
  bool is_stopping_ = false;

  /// Held while the device is timed.
  std::mutex gauging_;
  bool has_noted_start_ = false;
  std::bitset<scalar_types.size()> gauged_;

  fleet::BackgroundTask worker_;
};

}  // namespace breakeven::engine

#pragma once

#include "fleet/exit_gate.hpp"
#include "fleet/idle_watch.hpp"
#include "offload/active_device.hpp"
#include "policy/choose.hpp"
#include "system/descriptor.hpp"
#include "system/roster.hpp"

#include <breakeven/report.hpp>

namespace breakeven::fleet {

/// However many ranks share a device, the pool of each may hold one of this many parts of its
/// budget. That is what lets JobRoutes count on the same amount on every node.
inline constexpr int most_pool_parts = 16;

/// All that decides which card a slot starts.
std::string selection_of(const Options& options, const std::optional<system::Rank>& rank);

/// Starts the device on first need, and knows why any is not in use. Thread-safe.
class DeviceSlot {
 public:
  /// A `rank` begins its search of the allowed devices at its local number.
  DeviceSlot(Options options, int threads, const std::optional<system::Rank>& rank);

  [[nodiscard]] DeviceState state() const;

  /// See DeviceProfile::selections.
  [[nodiscard]] const std::string& selection() const { return selection_; }

  /// Starts the device if need be. Null if there is none, or it is retired. The caller must hold
  /// an ExitPass while it uses the result.
  std::shared_ptr<offload::ActiveDevice> start();

  /// Returns at once. Does nothing unless the device is stopped.
  void start_in_background();

  /// Null unless it has started. It may have been retired since.
  [[nodiscard]] std::shared_ptr<offload::ActiveDevice> started() const;

  [[nodiscard]] bool has_started() const { return state_ == DeviceState::ready; }

  struct Spare {
    int index;
    std::string name;
  };

  /// The allowed devices that come after the one that has started, and that this process may use
  /// too.
  [[nodiscard]] bool has_spares() const { return has_started() && !spares_.empty(); }
  [[nodiscard]] const std::vector<Spare>& spares() const { return spares_; }

  /// The ranks that share the device's budget, this one included. Until it starts, all those on
  /// the node.
  [[nodiscard]] int sharers() const { return sharers_; }

  /// How long starting took. Needs started().
  [[nodiscard]] double start_up_seconds() const { return start_up_seconds_; }

  /// Whether the state is absent because there is no back end, driver or visible device. Other
  /// causes, such as a full card or this process's options, say nothing about the next process.
  [[nodiscard]] bool found_nothing() const {
    return state_ == DeviceState::absent && found_nothing_;
  }

  /// Whether it is absent because this process was forked after its parent had started one.
  [[nodiscard]] bool is_parents() const { return is_parents_; }

  [[nodiscard]] std::vector<UnusedDevice> unused() const;

 private:
  /// False if it gave up because the program is ending, or has few addresses left.
  bool open_first_device();
  void retire_if_disturbed();
  void count_sharers(const std::string& uuid, int passed_over, int candidates);

  Options options_;
  int threads_;
  std::optional<system::Rank> rank_;
  std::string selection_;
  std::optional<system::Roster> roster_;
  std::atomic<int> sharers_;
  bool is_parents_;
  std::mutex start_mutex_;
  std::atomic<DeviceState> state_{DeviceState::stopped};
  // Written before the state becomes ready or absent, and never after.
  std::shared_ptr<offload::ActiveDevice> device_;
  /// Opened just before the driver's descriptors, so it is closed with them.
  system::Descriptor canary_;
  std::optional<IdleWatch> idle_watch_;
  std::vector<UnusedDevice> unused_;
  std::vector<Spare> spares_;
  double start_up_seconds_ = 0;
  bool found_nothing_ = false;

  BackgroundTask starter_;
};

}  // namespace breakeven::fleet

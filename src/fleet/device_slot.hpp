#pragma once

#include "fleet/card_search.hpp"
#include "fleet/exit_gate.hpp"
#include "policy/choose.hpp"
#include "remote/client.hpp"
#include "system/roster.hpp"

namespace breakeven::fleet {

/// However many ranks share a device, the pool of each may hold one of this many parts of its
/// budget. That is what lets JobRoutes count on the same amount on every node.
inline constexpr int most_pool_parts = 16;

/// Starts a device on first need, and knows why any is not in use. A device that has gone with its
/// server is stopped, and may be started again. Thread-safe.
class DeviceSlot {
 public:
  /// With no `server`, this process drives the device itself.
  DeviceSlot(Options options, int threads, const std::optional<system::Rank>& rank,
             const std::optional<remote::Address>& server);

  [[nodiscard]] DeviceState state() const;

  /// See DeviceProfile::selections.
  [[nodiscard]] const std::string& selection() const { return selection_; }

  /// Null unless it is served.
  [[nodiscard]] remote::Client* client() const { return client_.get(); }

  /// Starts the device if need be. Null if there is none, or it is retired. The caller must hold
  /// an ExitPass while it uses the result.
  std::shared_ptr<offload::ActiveDevice> start();

  /// Has a server start the device, and returns at once. It is `starting` from then until start()
  /// is called. With no server this does nothing.
  void ask_server();

  /// Brings the state up to date with the server's, waiting up to `limit` if that is starting the
  /// device. Returns whether start() would now take only milliseconds.
  bool await_server(Seconds limit = {});

  /// The same with no wait, but it also joins a server that is running anyway.
  void look_for_server();

  /// The last one that started, or null. It may have been retired since.
  [[nodiscard]] std::shared_ptr<offload::ActiveDevice> started() const;
  [[nodiscard]] bool has_started() const { return has_started_; }

  /// Its traffic includes that of devices which were lost.
  [[nodiscard]] TransferStatistics statistics() const;

  /// Needs has_started().
  [[nodiscard]] const std::vector<Spare>& spares() const { return spares_; }

  /// The ranks that share the device's budget, this one included. Until it starts, all those on
  /// the node.
  [[nodiscard]] int sharers() const { return sharers_; }

  /// How long starting took, here or in the server. Needs has_started().
  [[nodiscard]] double start_up_seconds() const { return start_up_seconds_; }

  /// Whether the state is absent because there is no back end, driver or visible device. Other
  /// causes, such as a full card or this process's options, say nothing about the next process.
  [[nodiscard]] bool found_nothing() const {
    return state_ == DeviceState::absent && found_nothing_;
  }

  [[nodiscard]] std::vector<UnusedDevice> unused() const;

 private:
  struct Running;

  /// These three need `start_mutex_`.
  void open();
  [[nodiscard]] Search search(std::shared_ptr<Running>& running);
  void count_sharers(const std::string& uuid, int passed_over, int candidates);

  [[nodiscard]] std::shared_ptr<Running> running() const;
  void retire_if_disturbed();

  Options options_;
  int threads_;
  std::optional<system::Rank> rank_;
  std::string selection_;
  std::unique_ptr<remote::Client> client_;
  std::optional<system::Roster> roster_;
  std::atomic<int> sharers_;
  std::mutex start_mutex_;
  /// Opened just before the driver's descriptors, so a program that closes those closes it too.
  system::Descriptor canary_;
  std::vector<Spare> spares_;
  std::atomic<bool> has_started_{false};
  std::atomic<bool> found_nothing_{false};
  std::atomic<double> start_up_seconds_{0};
  mutable std::atomic<DeviceState> state_{DeviceState::stopped};

  mutable std::mutex mutex_;
  std::shared_ptr<Running> running_;
  /// Whether that is what the last start gave.
  bool is_running_the_latest_ = false;
  std::vector<UnusedDevice> unused_;
  TransferStatistics lost_traffic_;
};

}  // namespace breakeven::fleet

#pragma once

#include "remote/connection.hpp"

namespace breakeven::remote {

/// No server can be had, which says nothing about the machine's cards.
struct NoServer : DeviceError {
  using DeviceError::DeviceError;
};

/// The back end whose devices are a server's. It has one connection at a time, and after losing one
/// may make another. It has no thread: the server does the waiting. Thread-safe.
class Client final : public device::Backend {
 public:
  /// `card` is as Hello's.
  Client(Address address, std::uint32_t card, MemoryBudget budget)
      : address_(std::move(address)), card_(card), budget_(budget) {}

  /// Connects to a server that is running anyway, if there is one. Returns whether it is connected.
  bool join();

  /// Connects, starting a server if need be, and returns at once. await() tells how that went.
  void request();

  /// Lets the server go, for a process that has no use for it.
  void leave();

  enum class Progress : std::uint8_t {
    unconnected,
    preparing,
    /// device_names() and open() will not wait for the card to start.
    prepared,
    /// They will throw.
    failed,
  };

  /// Waits up to `limit` for the server to be prepared. A connection that is found lost is dropped.
  Progress await(Seconds limit = {});

  /// Drops the connection if it is lost or a stream of it has failed, and says whether it has done
  /// so.
  bool drop_if_lost();

  /// How long the server has been starting the card, or took to.
  [[nodiscard]] double start_up_seconds();

  /// What the server has measured of the card that is open.
  [[nodiscard]] Gauge gauge();

  /// Has a server load a family's kernels, once there is one and no client has its card open.
  void request_kernels(Family family);
  [[nodiscard]] bool has_kernels(Family family);

  /// That of the last connection; 0 if there has been none.
  [[nodiscard]] pid_t server() const { return server_; }

  /// Sleeps until the connection is lost, and returns why it was.
  std::string await_loss();

  /// Why the last connection was dropped; empty if none has been.
  [[nodiscard]] std::string last_loss();

  /// Requests a server, and waits until one is prepared. Throws NoServer or another DeviceError.
  std::vector<std::string> device_names() override;
  std::unique_ptr<device::Device> open(int index) override;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::shared_ptr<Connection> connection();
  [[nodiscard]] Hello hello() const;
  /// Needs the mutex.
  void adopt(Visit visit);
  void drop(const std::shared_ptr<Connection>& lost, const std::string& reason);

  const Address address_;
  const std::uint32_t card_;
  const MemoryBudget budget_;
  std::atomic<pid_t> server_{0};
  std::atomic<bool> has_opened_{false};

  std::mutex mutex_;
  std::shared_ptr<Connection> connection_;
  std::vector<Family> requested_;
  Clock::time_point next_look_{};
  /// Each loss adds a minute to it.
  Clock::time_point losses_forgotten_{};
  /// Set once no more connections are to be made.
  std::string failure_;
  std::string last_loss_;
};

}  // namespace breakeven::remote

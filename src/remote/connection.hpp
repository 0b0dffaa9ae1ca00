#pragma once

#include "remote/shared_memory.hpp"
#include "remote/visits.hpp"

#include <chrono>
#include <mutex>

namespace breakeven::remote {

/// A client's end of one stay with a server. No wait lasts for ever: if the server ends or is
/// stopped, the connection is lost for good, and every wait throws DeviceError. Thread-safe.
class Connection {
 public:
  Connection(Address address, Visit visit)
      : address_(std::move(address)), visit_(std::move(visit)) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { close("it is no longer needed"); }

  [[nodiscard]] pid_t server() const { return visit_.server; }

  [[nodiscard]] bool has_started_server() const { return visit_.has_started_it; }

  /// Each waits up to `limit`, and returns whether the Board has come, or has is_prepared set.
  bool await_welcome(Seconds limit);
  bool await_prepared(Seconds limit);

  /// Null until the Welcome has come.
  [[nodiscard]] Board* board() const { return board_; }

  /// Whether the server turned this client away, as the next would too.
  [[nodiscard]] bool was_refused() const { return was_refused_; }

  /// Asks for a family's kernels to be loaded, and returns at once.
  void request_kernels(Family family) const;

  /// Throws if the connection is known to be lost, or a queue has failed. It makes no system call.
  void require_intact();

  /// Looks whether the server is still there, and throws if it is not.
  void check_server();

  /// Sleeps until the server has hung up, or a signal comes.
  void await_hang_up() const;

  /// Ends the connection, so that the server frees all that it holds for it. The first reason
  /// stands.
  void close(const std::string& reason) noexcept;

  // The rest need await_prepared() to have succeeded.

  /// A queue for a stream. What its last user left on it still runs first.
  [[nodiscard]] std::size_t take_queue();
  void give_back_queue(std::size_t queue);

  Mark post(std::size_t queue, const Command& command);

  /// Posts an Answered command, and waits for the answer. It gets any descriptor that comes with
  /// that.
  Answer ask(std::size_t queue, const Command& command, system::Descriptor* attachment = nullptr);

  /// Whether the device has reached a Record. Throws if it never will.
  [[nodiscard]] bool has_reached(std::size_t queue, Mark mark);
  void await_reached(std::size_t queue, Mark mark);

 private:
  using Clock = std::chrono::steady_clock;

  struct QueueLocks {
    std::mutex posting;
    std::mutex asking;
    std::atomic<bool> is_taken{false};
  };

  [[noreturn]] void lose(const std::string& reason);
  void require_open();
  /// For a thread that is waiting: does now and then what check_server() does, and ends a server
  /// that has been stopped.
  void keep_watch();
  template <class Ready>
  bool await(const Ready& is_ready, Seconds patience, Seconds limit = Seconds(INFINITY));

  const Address address_;
  const Visit visit_;
  const Clock::time_point began_ = Clock::now();

  std::mutex welcoming_;
  std::optional<Mapping> memory_;
  std::atomic<Board*> board_{nullptr};
  std::atomic<bool> was_refused_{false};
  std::array<QueueLocks, most_queues> locks_;

  std::atomic<Clock::time_point> last_watch_{began_};
  std::atomic<int> times_stopped_{0};
  std::atomic<std::uint32_t> progress_at_watch_{0};

  std::once_flag closing_;
  std::string reason_;
  std::atomic<bool> is_closed_{false};
};

}  // namespace breakeven::remote

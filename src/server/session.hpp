#pragma once

#include "server/executor.hpp"

#include <thread>

namespace breakeven::server {

/// One client's stay: its board, and the threads that serve it.
///
/// One thread leads. It serves every queue, since the driver takes such calls one at a time anyway,
/// and spins for a while when there is nothing to do. A command may block it for as long as a
/// kernel runs, so another stands by, and takes the lead if it has not been seen for a while.
/// Between calls they all sleep.
class Session {
 public:
  /// Answers the Hello. The socket must outlive this. Throws if the client cannot be served.
  Session(Cards& cards, const system::Descriptor& socket, const remote::Hello& hello);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Waits for the commands that are running.
  ~Session();

  /// Tells the client why it is served no longer, and hangs up. Thread-safe.
  void end(const std::string& reason);

 private:
  using Clock = std::chrono::steady_clock;

  void add_thread(std::function<void()> first = {});
  void serve();
  /// Returns once this thread should lead, or the session is ending.
  void stand_by();
  void take_lead();
  void publish_cpu(std::size_t place, int cpu);
  void rest(std::uint32_t seen, Seconds limit);

  const system::Descriptor& socket_;
  system::Descriptor file_;
  remote::Mapping memory_;
  remote::Board& board_;
  Executor executor_;

  std::atomic<bool> is_ending_{false};
  std::atomic<std::thread::id> leader_;
  std::atomic<Clock::time_point> leader_seen_;

  std::mutex mutex_;
  /// Of the threads that stand by, one watches the leader and the others wait their turn.
  std::condition_variable changed_;
  std::condition_variable next_in_line_;
  bool is_watched_ = false;
  int resting_ = 0;
  int standing_by_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace breakeven::server

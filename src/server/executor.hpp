#pragma once

#include "remote/messages.hpp"
#include "server/cards.hpp"
#include "server/holdings.hpp"

namespace breakeven::server {

/// Runs one client's commands on its card, and writes on its board what has become of them. Any
/// number of threads may advance it at once, and each queue is served by one at a time.
class Executor {
 public:
  Executor(Cards& cards, remote::Board& board, const system::Descriptor& socket, bool has_own_cuda)
      : cards_(cards), board_(board), socket_(socket), has_own_cuda_(has_own_cuda) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  /// Waits until the device has let go of the client's memory, and frees it.
  ~Executor();

  /// Starts the card that the client will probably ask for, and says so on the board.
  void prepare(std::size_t card);

  struct Round {
    bool has_moved = false;
    /// Whether something may yet happen of which no bell will tell.
    bool is_waiting = false;
  };

  /// Takes a step in each queue that no other thread is serving. A command may block for as long as
  /// a kernel runs. Throws Malformed.
  Round advance();

 private:
  using Mark = remote::Mark;
  using EventPtr = std::shared_ptr<device::Event>;

  /// The server's side of a queue.
  struct Lane {
    std::mutex serving;
    // These need that mutex.
    std::unique_ptr<device::Stream> stream;
    std::unique_ptr<device::Kernels> kernels;
    std::vector<EventPtr> spare_events;
    std::map<Mark, EventPtr> timed_events;
    Mark last_survey = 0;

    std::atomic<Mark> executed{0};
    std::atomic<Mark> reached{0};
    std::atomic<bool> is_waiting{false};
    /// Guards these two, which other queues read in order to wait for this one.
    std::mutex events;
    std::deque<std::pair<Mark, EventPtr>> unreached;
    std::optional<remote::Failure> failure;
  };

  class Step;

  [[nodiscard]] Card& start_card(std::size_t index);
  void adopt(Card& card, std::size_t budget_bytes);
  [[nodiscard]] Card& card() const;
  bool execute_next(std::size_t queue);
  bool publish_reached(std::size_t queue);
  void fail(std::size_t queue, const remote::Failure& failure);

  Cards& cards_;
  remote::Board& board_;
  const system::Descriptor& socket_;
  const bool has_own_cuda_;

  /// The card that was prepared or opened.
  Card* joined_ = nullptr;
  std::optional<remote::Failure> failure_to_prepare_;
  std::size_t prepared_ = 0;

  std::atomic<Card*> opened_{nullptr};
  Holdings holdings_;
  std::array<Lane, remote::most_queues> lanes_;
};

}  // namespace breakeven::server

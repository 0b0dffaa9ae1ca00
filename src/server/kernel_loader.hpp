#pragma once

#include "server/background.hpp"
#include "server/card.hpp"

#include <deque>

namespace breakeven::server {

/// Loads kernels in the background, on every card that has started. That holds up all other calls
/// on a card, for as much as 0.1 s at a time, so it goes on only while no client has one open.
/// Thread-safe.
class KernelLoader {
 public:
  explicit KernelLoader(Background& background) : background_(background) {}

  void add(Card& card);

  /// Those that most programs need.
  void request_common();

  /// It comes before those.
  void request(Family family);

  /// For a client that opens a card. It waits for the step that is under way.
  void begin_use();
  /// Returns whether it was the last.
  bool end_use();

 private:
  using Step = std::pair<Card*, Family>;

  /// These need the mutex.
  [[nodiscard]] std::optional<Step> next_step() const;
  void start_if_due();

  Background& background_;
  std::mutex mutex_;
  std::condition_variable has_stopped_;
  std::vector<Card*> cards_;
  std::deque<Family> wanted_;
  int users_ = 0;
  bool is_running_ = false;
};

}  // namespace breakeven::server

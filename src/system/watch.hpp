#pragma once

#include "system/page_guard.hpp"

#include <breakeven/decision.hpp>

#include <atomic>
#include <chrono>

namespace breakeven::system {

/// Proves that a range of memory holds what it did when the watch began. Thread-safe.
///
/// A watch ends for good at the first doubt: a write, a change of mapping, or a fork.
/// Writing to watched pages is four times as slow, so a thread looks at them every few
/// milliseconds, and ends a watch as soon as a rewrite has begun.
class Watch {
 public:
  /// It also ends once it has not been asked for `patience`. Throws CannotWatch.
  Watch(Span memory, Seconds patience);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// `part` lies within the memory and must be readable, but the rest may have been freed. Once
  /// this has been false, the watch is of no more use.
  [[nodiscard]] bool is_unchanged(Span part);

  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  friend class Watches;
  using Clock = std::chrono::steady_clock;

  /// The first or last page is shared with the neighbours, so its part is compared by its bytes.
  struct Edge {
    explicit Edge(Span part);

    Span span;
    std::vector<std::byte> bytes;
  };

  Span pages_;
  Edge head_;
  Edge tail_;
  Seconds patience_;
  /// Whatever way a child is made, the descriptors that it inherits speak of its parent.
  pid_t process_;
  std::atomic<bool> has_ended_{false};
  std::atomic<Clock::time_point> asked_;
  std::atomic<Clock::time_point> checked_;
  std::atomic<Seconds> check_time_{Seconds::max()};
};

/// Why this process cannot watch its memory, or nothing if it can.
std::string why_watching_fails();

}  // namespace breakeven::system

#pragma once

#include "policy/copy_sharing.hpp"
#include "transfer/team.hpp"

#include <vector>

namespace breakeven::transfer {

/// Shares strided copies within host memory among threads. Each copy lasts some microseconds, so it
/// is handed out with no lock. A thread takes the same rows each time, whose pages and cache lines
/// it then still knows. For one caller at a time.
class CopyCrew {
 public:
  /// `threads` includes the caller. The others start with the first copy.
  explicit CopyCrew(int threads);

  /// The strides must be positive, and the two sides apart. The caller takes any piece that no
  /// other thread has begun, so it never waits for one to wake.
  void copy(const StridedCopy& whole);

 private:
  enum class State : std::uint8_t { done, open, taken };

  struct alignas(128) Piece {
    std::atomic<State> state{State::done};
    StridedCopy part;
    /// Whether a worker is watching it. Needs the mutex.
    bool is_watched = false;

    void run_if_open();
  };

  /// Watches one piece until no more copies come.
  bool serve(Team::Lock& lock);

  std::vector<Piece> pieces_;
  std::atomic<std::size_t> watched_{0};
  BriefMutex mutex_;
  Team team_;
};

}  // namespace breakeven::transfer

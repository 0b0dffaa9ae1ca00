#include "transfer/copy_crew.hpp"

#include <sched.h>

#include <algorithm>
#include <cstring>

namespace breakeven::transfer {
namespace {

/// More threads than this only queue for the page faults of a fresh matrix.
constexpr int most_threads = 8;

void copy_elements(const StridedCopy& part) {
  with_scalar(part.scalar, [part]<class T>(T /*type*/) {
    constexpr auto bytes = static_cast<Index>(sizeof(T));
    for (Index i = 0; i < part.count; ++i) {
      std::memcpy(part.to + i * part.to_stride * bytes, part.from + i * part.from_stride * bytes,
                  bytes);
    }
  });
}

}  // namespace

// The team has one worker to spare, since that on the caller's CPU is left asleep.
CopyCrew::CopyCrew(int threads)
    : pieces_(std::clamp(threads, 1, most_threads)),
      team_(
          mutex_, [this](Team::Lock& lock) { return serve(lock); }, system::allowed_cpus(),
          static_cast<int>(pieces_.size())) {}

void CopyCrew::Piece::run_if_open() {
  State expected = State::open;
  if (state.load(std::memory_order_relaxed) == State::open &&
      state.compare_exchange_strong(expected, State::taken, std::memory_order_acquire)) {
    copy_elements(part);
    state.store(State::done, std::memory_order_release);
  }
}

bool CopyCrew::serve(Team::Lock& lock) {
  constexpr std::chrono::microseconds patience(200);
  const auto piece =
      std::ranges::find(pieces_.begin() + 1, pieces_.end(), false, &Piece::is_watched);
  if (piece == pieces_.end()) {
    return false;
  }
  piece->is_watched = true;
  ++watched_;
  lock.unlock();
  while (poll_for(patience, [&] { return piece->state == State::open; })) {
    piece->run_if_open();
  }
  lock.lock();
  piece->is_watched = false;
  --watched_;
  return false;
}

void CopyCrew::copy(const StridedCopy& whole) {
  const auto count = static_cast<Index>(pieces_.size());
  const auto bytes = static_cast<Index>(element_bytes(whole.scalar));
  for (Index i = 0; i < count; ++i) {
    const Index first = whole.count * i / count;
    StridedCopy& part = pieces_[i].part = whole;
    part.count = whole.count * (i + 1) / count - first;
    part.from += first * whole.from_stride * bytes;
    part.to += first * whole.to_stride * bytes;
    pieces_[i].state.store(State::open, std::memory_order_release);
  }
  if (watched_ + 1 < pieces_.size()) {
    const Team::Lock lock(mutex_);
    team_.recruit(static_cast<int>(count) - 1, {sched_getcpu()});
  }
  for (Piece& piece : pieces_) {
    piece.run_if_open();
  }
  Backoff backoff;
  for (const Piece& piece : pieces_) {
    while (piece.state.load(std::memory_order_acquire) != State::done) {
      backoff.step(false);
    }
  }
}

}  // namespace breakeven::transfer

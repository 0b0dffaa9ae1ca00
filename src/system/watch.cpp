#include "system/watch.hpp"

#include "system/guards.hpp"
#include "system/per_process.hpp"
#include "system/pins.hpp"
#include "system/rest_at_fork.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <optional>

namespace breakeven::system {
namespace {

/// The whole pages within `memory`. If they are few, comparing their bytes is quicker.
Span pages_to_protect(Span memory) {
  constexpr std::size_t least_bytes = 1 << 20;
  const std::uintptr_t page = page_bytes();
  const Span pages{(memory.begin + page - 1) / page * page, memory.end / page * page};
  return pages.bytes() < least_bytes ? Span{memory.end, memory.end} : pages;
}

}  // namespace

/// The one owner of the process's protected pages.
class Watches {
 public:
  void begin(Watch& watch, const std::vector<Mapping>& all) {
    const std::lock_guard lock(mutex_);
    // Protecting hides earlier writes, and registering makes whatever has moved into a mapping look
    // as if it had been there all along.
    end_if([&](Watch& other) {
      return other.pages_.overlaps(watch.pages_) || !check(other, other.pages_);
    });
    try {
      (guard_ ? *guard_ : guard_.emplace()).protect(watch.pages_, all);
      watches_.push_back(&watch);
      patrol_from_now();
    } catch (...) {
      end_locked(watch);
      throw;
    }
  }

  bool is_unwritten(Watch& watch, Span pages) {
    const std::lock_guard lock(mutex_);
    if (!watch.has_ended_ && !check(watch, pages)) {
      end_locked(watch);
    }
    if (wakes_at_ > due_time(watch)) {
      changed_.notify_all();
    }
    return !watch.has_ended_;
  }

  void end(Watch& watch) {
    std::unique_lock lock(mutex_);
    if (!watch.has_ended_) {
      end_locked(watch);
    }
    if (watches_.empty()) {
      dismiss_patrol(lock);
    }
  }

 private:
  using Clock = Watch::Clock;

  bool check(Watch& watch, Span pages) {
    const Clock::time_point start = Clock::now();
    const bool is_good = pages.empty() || guard_->is_unwritten(pages);
    if (pages == watch.pages_) {
      watch.checked_ = Clock::now();
      // One that was held up must not put off the next.
      const Seconds time = watch.checked_.load() - start;
      const Seconds before = watch.check_time_;
      watch.check_time_ = before == Seconds() ? time : std::min(before, time);
    }
    return is_good;
  }

  void end_locked(Watch& watch) {
    watch.has_ended_ = true;
    std::erase(watches_, &watch);
    if (guard_) {
      guard_->release(watch.pages_);
    }
    if (watches_.empty()) {
      guard_.reset();
      changed_.notify_all();
    }
  }

  template <class Predicate>
  void end_if(const Predicate& predicate) {
    for (std::size_t place = watches_.size(); place-- > 0;) {
      if (predicate(*watches_[place])) {
        end_locked(*watches_[place]);
      }
    }
  }

  /// The looks take at most a twentieth of one core. A rewrite that follows a pause loses at most
  /// an eighth of that pause.
  static Clock::time_point due_time(const Watch& watch) {
    const Clock::time_point checked = watch.checked_;
    const Seconds pause = checked - watch.asked_.load();
    const Seconds period =
        std::max({Seconds(4e-3), 20 * watch.check_time_.load(), std::min(pause / 8, Seconds(1))});
    return checked + std::chrono::duration_cast<Clock::duration>(period);
  }

  void patrol() {
    std::unique_lock lock(mutex_);
    while (!watches_.empty() && thread_.get_id() == std::this_thread::get_id()) {
      const Clock::time_point now = Clock::now();
      end_if([&](Watch& watch) {
        return due_time(watch) <= now &&
               (now - watch.asked_.load() > watch.patience_ || !check(watch, watch.pages_));
      });
      if (!watches_.empty()) {
        wakes_at_ = due_time(**std::ranges::min_element(
            watches_, {}, [](const Watch* watch) { return due_time(*watch); }));
        changed_.wait_until(lock, wakes_at_);
      }
    }
    is_patrolling_ = is_patrolling_ && thread_.get_id() != std::this_thread::get_id();
  }

  void patrol_from_now() try {
    if (!is_patrolling_) {
      if (thread_.joinable()) {
        thread_.join();
      }
      thread_ = quiet_thread([this] { patrol(); });
      is_patrolling_ = true;
    }
    changed_.notify_all();
  } catch (const std::system_error&) {
    // With no thread to spare, a rewrite is only slower.
  }

  /// A child must not hold the descriptors, or the parent's mappings would stay registered.
  void end_all() {
    std::unique_lock lock(mutex_);
    end_if([](const Watch&) { return true; });
    dismiss_patrol(lock);
  }

  void dismiss_patrol(std::unique_lock<std::mutex>& lock) {
    std::thread last = std::move(thread_);
    is_patrolling_ = false;
    lock.unlock();
    if (last.joinable()) {
      last.join();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<PageGuard> guard_;
  std::vector<Watch*> watches_;
  std::thread thread_;
  bool is_patrolling_ = false;
  Clock::time_point wakes_at_;
  RestAtFork rest_at_fork_{[this] { end_all(); }};
};

Watch::Edge::Edge(Span part) : span(part), bytes(part.data(), part.data() + part.bytes()) {}

Watch::Watch(Span memory, Seconds patience)
    : pages_(pages_to_protect(memory)),
      head_({memory.begin, pages_.begin}),
      tail_({pages_.end, memory.end}),
      patience_(patience),
      process_(getpid()),
      asked_(Clock::now()),
      checked_(Clock::now()) {
  if (pages_.empty()) {
    return;
  }
  auto& watches = process_wide<Watches>();
  const std::vector<Mapping> all = mappings();
  watches.begin(*this, all);
  // In this order, no pin can come between the two.
  try {
    if (const std::string why = why_pages_may_be_pinned(pages_, all); !why.empty()) {
      throw CannotWatch(why);
    }
  } catch (...) {
    watches.end(*this);
    throw;
  }
}

Watch::~Watch() {
  if (!pages_.empty() && process_ == getpid()) {
    process_wide<Watches>().end(*this);
  }
}

bool Watch::is_unchanged(Span part) {
  if (has_ended_ || process_ != getpid()) {
    return false;
  }
  asked_ = Clock::now();
  for (const Edge* edge : {&head_, &tail_}) {
    const Span shared = edge->span.shared_with(part);
    if (!shared.empty() && std::memcmp(shared.data(), &edge->bytes[shared.begin - edge->span.begin],
                                       shared.bytes()) != 0) {
      return false;
    }
  }
  const std::uintptr_t page = page_bytes();
  const Span touched{part.begin / page * page, (part.end + page - 1) / page * page};
  return pages_.empty() || process_wide<Watches>().is_unwritten(*this, pages_.shared_with(touched));
}

std::string why_watching_fails() try {
  const PageGuard guard;
  return why_pages_may_be_pinned({}, mappings());
} catch (const CannotWatch& refusal) {
  return refusal.what();
}

}  // namespace breakeven::system

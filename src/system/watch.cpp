#include "system/watch.hpp"

#include "system/guards.hpp"
#include "system/machine.hpp"
#include "system/parallel.hpp"
#include "system/per_process.hpp"
#include "system/pins.hpp"
#include "system/rest_at_fork.hpp"
#include "system/rivals.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace breakeven::system {
namespace {

/// The whole pages within `memory`. If they are few, comparing their bytes is quicker.
Span pages_to_protect(Span memory) {
  constexpr std::size_t least_bytes = 1 << 20;
  const std::uintptr_t page = page_bytes();
  const Span pages{(memory.begin + page - 1) / page * page, memory.end / page * page};
  return pages.bytes() < least_bytes ? Span{memory.end, memory.end} : pages;
}

/// One thread takes nearly a millisecond for a gibibyte of small pages, which is three times as
/// long as a device takes to multiply by it.
bool scan_in_parts(const PageGuard& guard, Span pages, Seconds time_alone) {
  constexpr Seconds least_part(100e-6);
  const auto parts = static_cast<Index>(std::clamp(time_alone / least_part, 1.0, 16.0));
  const auto edge = [&](Index part) {
    return pages.begin + pages.bytes() / page_bytes() * part / parts * page_bytes();
  };
  std::atomic<bool> is_good = true;
  const auto scan = [&](Index part) {
    if (const Span own{edge(part), edge(part + 1)}; !own.empty() && !guard.is_unwritten(own)) {
      is_good = false;
    }
  };
  parallel_for(parts, made_once([] { return std::min(usable_cores(), 4); }), std::cref(scan));
  return is_good;
}

void require_no_pins(const std::vector<Mapping>& all) {
  if (const std::string why = why_pages_may_be_pinned(all); !why.empty()) {
    throw CannotWatch(why);
  }
}

}  // namespace

/// The one owner of the process's protected pages.
class Watches {
 public:
  void begin(Watch& watch, const std::vector<Mapping>& all) {
    const std::lock_guard lock(mutex_);
    // Registering makes whatever has moved into a mapping look as if it had been there all along.
    end_if([&](Watch& other) { return !check(other); });
    try {
      guard_ = own_or_new_guard();
      guard_->admit(watch.pages_, all);
      // Protecting a page again would hide a write from the watch that has it already.
      for_unwatched(watch.pages_, [&](Span pages) { guard_->protect(pages); });
      if (!check(watch)) {
        throw CannotWatch("the kernel would not vouch for the matrix's pages");
      }
      watches_.push_back(&watch);
      patrol_from_now();
    } catch (...) {
      end_locked(watch);
      throw;
    }
  }

  /// Throws CannotWatch unless a watch could begin.
  void require_guard() {
    const std::lock_guard lock(mutex_);
    own_or_new_guard()->require_alone();
  }

  /// A watch that ends meanwhile may have been protected again, so that is asked last.
  bool is_unwritten(Watch& watch, Span pages) {
    const std::shared_lock scanning(scans_);
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const PageGuard> guard = watch.has_ended_ ? nullptr : guard_;
    lock.unlock();
    const double share =
        static_cast<double>(pages.bytes()) / static_cast<double>(watch.pages_.bytes());
    const bool is_good = guard && scan_in_parts(*guard, pages, share * watch.check_time_.load()) &&
                         !guard->is_anothers(pages);
    lock.lock();
    if (!is_good && !watch.has_ended_) {
      end_locked(watch);
    }
    if (pages == watch.pages_) {
      watch.checked_ = Clock::now();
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

  /// Leaves every mapping free for another userfaultfd. No watch begins while that one is open.
  void give_way() {
    if (process_ == getpid()) {
      end_all();
      const std::lock_guard no_scan_holds_the_guard(scans_);
    }
  }

 private:
  using Clock = Watch::Clock;

  [[nodiscard]] std::shared_ptr<const PageGuard> own_or_new_guard() const {
    return guard_ ? guard_ : std::make_shared<const PageGuard>();
  }

  bool check(Watch& watch) {
    const Clock::time_point start = Clock::now();
    const bool is_good = guard_->is_unwritten(watch.pages_);
    watch.checked_ = Clock::now();
    // One that was held up must not put off the next.
    watch.check_time_ = std::min<Seconds>(watch.check_time_, watch.checked_.load() - start);
    return is_good;
  }

  /// Visits the parts of `pages` that no watch covers.
  template <class Visit>
  void for_unwatched(Span pages, const Visit& visit) const {
    const auto other = std::ranges::find_if(
        watches_, [&](const Watch* watch) { return watch->pages_.overlaps(pages); });
    if (other != watches_.end()) {
      for_unwatched({pages.begin, (*other)->pages_.begin}, visit);
      for_unwatched({(*other)->pages_.end, pages.end}, visit);
    } else if (!pages.empty()) {
      visit(pages);
    }
  }

  void end_locked(Watch& watch) {
    watch.has_ended_ = true;
    std::erase(watches_, &watch);
    if (guard_) {
      for_unwatched(watch.pages_, [&](Span pages) { guard_->release(pages); });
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
               (now - watch.asked_.load() > watch.patience_ || !check(watch));
      });
      if (!watches_.empty()) {
        wakes_at_ = due_time(**std::ranges::min_element(
            watches_, {}, [](const Watch* watch) { return due_time(*watch); }));
        changed_.wait_until(lock, wakes_at_);
      }
    }
    // It has ended the last watch itself, and nobody may come to join it.
    if (thread_.get_id() == std::this_thread::get_id()) {
      thread_.detach();
    }
  }

  void patrol_from_now() try {
    if (!thread_.joinable()) {
      thread_ = quiet_thread([this] { patrol(); });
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
    lock.unlock();
    if (last.joinable()) {
      last.join();
    }
  }

  /// A child that was made with no fork handlers has its parent's object.
  const pid_t process_ = getpid();
  std::shared_mutex scans_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const PageGuard> guard_;
  std::vector<Watch*> watches_;
  std::thread thread_;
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
  watches.require_guard();
  const std::vector<Mapping> all = mappings();
  // Asking first spares the protecting of pages. Asking last lets no pin come between the two.
  require_no_pins(all);
  before_any_userfaultfd([] { process_wide<Watches>().give_way(); });
  watches.begin(*this, all);
  try {
    require_no_pins(all);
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
  process_wide<Watches>().require_guard();
  return why_pages_may_be_pinned(mappings());
} catch (const CannotWatch& refusal) {
  return refusal.what();
}

}  // namespace breakeven::system

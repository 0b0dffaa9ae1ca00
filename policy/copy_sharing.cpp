#include "policy/copy_sharing.hpp"

#include <algorithm>
#include <utility>

namespace breakeven {
namespace {

/// Handing out a copy and collecting it take a microsecond or two.
constexpr std::chrono::microseconds briefest_shared(4);

std::uintptr_t address(const std::byte* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Whether it is long, has just one contiguous side, and gives the same result in any order.
bool can_be_shared(const StridedCopy& copy) {
  const auto end = [&](const std::byte* first, Index stride) {
    const auto steps = static_cast<std::uintptr_t>(copy.count - 1);
    return address(first) +
           (steps * static_cast<std::uintptr_t>(stride) + 1) * element_bytes(copy.scalar);
  };
  return copy.count >= StridedCopy::shortest_shared &&
         std::min(copy.from_stride, copy.to_stride) == 1 && copy.from_stride != copy.to_stride &&
         (end(copy.from, copy.from_stride) <= address(copy.to) ||
          end(copy.to, copy.to_stride) <= address(copy.from));
}

bool follows(const StridedCopy& earlier, const StridedCopy& later) {
  const auto strided = [](const StridedCopy& copy) {
    return address(copy.to_stride == 1 ? copy.from : copy.to);
  };
  return later.scalar == earlier.scalar && later.count == earlier.count &&
         later.from_stride == earlier.from_stride && later.to_stride == earlier.to_stride &&
         strided(later) == strided(earlier) + element_bytes(later.scalar);
}

}  // namespace

CopySharing::Way CopySharing::way_for(const StridedCopy& copy) {
  if (!follows(std::exchange(last_, copy), copy) || !can_be_shared(copy)) {
    run_ = {};
  }
  // The first window says little: it takes the page faults of a whole fresh matrix.
  if (run_.length++ == window) {
    run_.way = Way::alone;
  }
  return run_.way;
}

void CopySharing::observe(Time start, Time end) {
  if (run_.length % window == 1) {
    run_.window_start = start;
  }
  run_.window_busy += end - start;
  if (run_.length % window == 0) {
    end_window(std::exchange(run_.window_busy, {}), end - run_.window_start);
  }
}

void CopySharing::end_window(Time busy, Time elapsed) {
  const bool was_shared = run_.way == Way::shared;
  credit_ =
      std::min(credit_ + (was_shared ? run_.alone - busy : busy / retry_spacing), most_credit);
  if (!was_shared) {
    run_.alone = std::min(std::exchange(run_.last_alone, busy), busy);
  }
  if (run_.last_alone < window * briefest_shared) {
    run_.way = Way::untimed;
    return;
  }
  // A caller that computes between its copies may want the cores, and would keep waking the
  // threads.
  const bool is_dense = was_shared ? elapsed - busy < run_.alone : elapsed < 2 * busy;
  run_.way = is_dense && run_.alone > Time{} && credit_ > Time{} ? Way::shared : Way::alone;
}

}  // namespace breakeven

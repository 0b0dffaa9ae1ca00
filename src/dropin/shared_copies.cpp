#include "dropin/shared_copies.hpp"

namespace breakeven::dropin {

void SharedCopies::run(const StridedCopy& copy, OwnCall own_call) {
  if (is_in_use_.load(std::memory_order_relaxed) ||
      is_in_use_.exchange(true, std::memory_order_acquire)) {
    own_call();
    return;
  }
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch(); };
  const CopySharing::Way way = policy_.way_for(copy);
  if (way == CopySharing::Way::untimed) {
    is_in_use_.store(false, std::memory_order_release);
    own_call();
    return;
  }
  const CopySharing::Time start = now();
  if (way == CopySharing::Way::shared) {
    crew_.copy(copy);
  } else {
    own_call();
  }
  policy_.observe(start, now());
  is_in_use_.store(false, std::memory_order_release);
}

}  // namespace breakeven::dropin

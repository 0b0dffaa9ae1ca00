#include "transfer/pool.hpp"

#include "basics/formatted.hpp"

#include <algorithm>
#include <bit>

namespace breakeven::transfer {
namespace {

constexpr std::size_t log_length = 64;
constexpr std::size_t granule = 4096;

/// A cached block serves any request of at least half its size, or within this much of it. What is
/// wasted counts against the budget, so a small budget tolerates less.
std::size_t tolerated_waste(std::size_t budget_bytes) {
  return std::min(std::size_t{1} << 20, budget_bytes / 64);
}

/// Eight sizes to each doubling, so that a slowly growing request does not allocate every time.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max(std::bit_floor(bytes) / 8, granule);
  return (std::max<std::size_t>(bytes, 1) + step - 1) / step * step;
}

void wait_for(std::vector<EventPtr>& fences) {
  for (; !fences.empty(); fences.pop_back()) {
    fences.back()->wait();
  }
}

}  // namespace

Pool::Pool(device::Device& device, MemorySpace space, std::size_t budget_bytes)
    : device_(device), space_(space), statistics_{.budget_bytes = budget_bytes} {}

Pool::~Pool() {
  evict_if([](const Allocation&) { return true; });
}

void Pool::GiveBack::operator()(Allocation* allocation) const noexcept {
  const std::unique_ptr<Allocation> owner(allocation);
  if (allocation->data == nullptr) {
    return;
  }
  const std::lock_guard lock(pool->mutex_);
  allocation->returned = std::chrono::steady_clock::now();
  pool->statistics_.in_use_bytes -= allocation->bytes;
  pool->statistics_.cached_bytes += allocation->bytes;
  pool->cache_.push_back(std::move(*allocation));
}

template <class Predicate>
void Pool::evict_if(const Predicate& predicate) {
  for (auto block = cache_.begin(); block != cache_.end();) {
    if (!predicate(*block)) {
      ++block;
      continue;
    }
    try {
      wait_for(block->fences);
      device_.release(space_, block->data);
    } catch (const DeviceError&) {
      // A copy may still be using it, so it is lost rather than freed.
    }
    statistics_.cached_bytes -= block->bytes;
    block = cache_.erase(block);
  }
}

Pool::Allocation Pool::allocate(std::size_t bytes) {
  const std::size_t room = statistics_.budget_bytes - statistics_.in_use_bytes;
  if (bytes > room) {
    const bool pinned = space_ == MemorySpace::pinned;
    throw OutOfMemory(formatted(
        "{} bytes of {} memory were asked for, but {} of a budget of {} are free (BREAKEVEN_{})",
        bytes, pinned ? "pinned" : "device", room, statistics_.budget_bytes,
        pinned ? "PINNED_MEMORY" : "DEVICE_MEMORY"));
  }
  const std::size_t size = std::min(size_class(bytes), room);
  // The new block serves whatever the slightly smaller ones did.
  evict_if([&](const Allocation& block) { return block.bytes < size && block.bytes >= size / 2; });
  evict_if([&](const Allocation&) { return statistics_.cached_bytes + size > room; });
  try {
    return {device_.allocate(space_, size), size, {}};
  } catch (const OutOfMemory&) {
    if (cache_.empty() && size - bytes < granule) {
      throw;
    }
    evict_if([](const Allocation&) { return true; });
    return {device_.allocate(space_, bytes), bytes, {}};
  }
}

Pool::Lease Pool::take(std::size_t bytes, std::string_view tag) {
  for (;;) {
    try {
      return take_at_once(bytes, tag);
    } catch (const OutOfMemory&) {
      const Reclaimer reclaim = reclaimer_;
      if (reclaim == nullptr || bytes > budget_bytes() || !reclaim(*this)) {
        throw;
      }
    }
  }
}

Pool::Lease Pool::take_at_once(std::size_t bytes, std::string_view tag) {
  auto allocation = std::make_unique<Allocation>();
  std::unique_lock lock(mutex_);
  const std::size_t most_waste = std::max({bytes, granule, tolerated_waste(budget_bytes())});
  auto best = cache_.end();
  for (auto block = cache_.begin(); block != cache_.end(); ++block) {
    const bool serves = block->bytes >= bytes && block->bytes - bytes <= most_waste;
    if (serves && (best == cache_.end() || block->bytes < best->bytes)) {
      best = block;
    }
  }
  const bool reused = best != cache_.end();
  if (reused) {
    *allocation = std::move(*best);
    cache_.erase(best);
    statistics_.cached_bytes -= allocation->bytes;
    ++statistics_.reuses;
  } else {
    *allocation = allocate(bytes);
  }
  ++statistics_.requests;
  statistics_.in_use_bytes += allocation->bytes;
  statistics_.peak_bytes =
      std::max(statistics_.peak_bytes, statistics_.in_use_bytes + statistics_.cached_bytes);
  if (statistics_.log.size() == log_length) {
    statistics_.log.erase(statistics_.log.begin());
  }
  statistics_.log.push_back({std::string(tag), bytes, reused});
  lock.unlock();

  Lease lease;
  lease.allocation_ = {allocation.release(), GiveBack{this}};
  wait_for(lease.allocation_->fences);
  return lease;
}

void Pool::trim(std::chrono::duration<double> unused_for) {
  if (const Sweeper sweep = sweeper_) {
    sweep(*this, unused_for);
  }
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  evict_if([&](const Allocation& block) { return now - block.returned >= unused_for; });
}

PoolStatistics Pool::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

}  // namespace breakeven::transfer

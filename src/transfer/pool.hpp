#pragma once

#include "transfer/events.hpp"

#include <breakeven/statistics.hpp>

#include <atomic>
#include <chrono>
#include <string_view>

namespace breakeven::transfer {

/// A caching allocator of pinned or device memory, within a budget. Thread-safe, and must
/// outlive its leases.
class Pool {
  struct Allocation {
    std::byte* data = nullptr;
    std::size_t bytes = 0;
    std::vector<EventPtr> fences;
    std::chrono::steady_clock::time_point returned{};
  };

  struct GiveBack {
    Pool* pool;
    void operator()(Allocation* allocation) const noexcept;
  };

 public:
  /// Owns an allocation, and returns it to the cache.
  class Lease {
   public:
    Lease() = default;

    [[nodiscard]] std::byte* data() const { return allocation_->data; }

    /// At least what was asked for.
    [[nodiscard]] std::size_t bytes() const { return allocation_->bytes; }

    /// The memory is not reused or freed until `event` is reached.
    void fence(EventPtr event) { allocation_->fences.push_back(std::move(event)); }

    /// Keeps the memory out of use for good: for when the device may still be using it.
    void abandon() { allocation_->data = nullptr; }

    explicit operator bool() const { return allocation_ != nullptr; }

   private:
    friend Pool;
    std::unique_ptr<Allocation, GiveBack> allocation_;
  };

  Pool(device::Device& device, MemorySpace space, std::size_t budget_bytes);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Throws OutOfMemory if the budget or the driver refuses, even with the cache emptied.
  Lease take(std::size_t bytes, std::string_view tag);

  /// Gives back a lease that can be spared, if there is one, and says whether it did.
  using Reclaimer = bool (*)(const Pool& pool);

  /// Gives back the leases that are only a cache, and have gone unused for this long.
  using Sweeper = void (*)(const Pool& pool, std::chrono::duration<double> unused_for);

  /// take() asks the first for room before giving up, and trim() begins with the second.
  void set_tenants(Reclaimer reclaimer, Sweeper sweeper) {
    reclaimer_ = reclaimer;
    sweeper_ = sweeper;
  }

  /// Frees what has been in the cache for this long.
  void trim(std::chrono::duration<double> unused_for = {});

  [[nodiscard]] std::size_t budget_bytes() const { return statistics_.budget_bytes; }
  [[nodiscard]] PoolStatistics statistics() const;

 private:
  template <class Predicate>
  void evict_if(const Predicate& predicate);
  Lease take_at_once(std::size_t bytes, std::string_view tag);
  Allocation allocate(std::size_t bytes);

  device::Device& device_;
  MemorySpace space_;
  std::atomic<Reclaimer> reclaimer_{nullptr};
  std::atomic<Sweeper> sweeper_{nullptr};
  mutable std::mutex mutex_;
  std::vector<Allocation> cache_;  ///< The least recently used first.
  PoolStatistics statistics_;
};

}  // namespace breakeven::transfer

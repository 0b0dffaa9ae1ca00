#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace breakeven {

/// One request that a pool has served.
struct AllocationRecord {
  std::string tag{};      ///< What the memory was for, such as the tag of a Buffer.
  std::size_t bytes = 0;  ///< The size that was asked for, before any rounding up.
  bool reused = false;    ///< Whether it came from the pool's cache, not from the driver.
};

/// The state and the totals of one pool of pinned or device memory.
struct PoolStatistics {
  std::size_t budget_bytes = 0;
  std::size_t in_use_bytes = 0;
  std::size_t cached_bytes = 0;  ///< Memory that was given back, and is kept for reuse.
  std::size_t peak_bytes = 0;    ///< The most that was ever in use and cached together.
  std::uint64_t requests = 0;    ///< The requests that were served.
  std::uint64_t reuses = 0;      ///< Those of them that were served from the cache.
  /// The latest 64 allocations, oldest first.
  std::vector<AllocationRecord> log{};
};

/// The totals of the transfers that were started in one direction.
struct TrafficStatistics {
  std::uint64_t staged_bytes = 0;  ///< Bytes that went through the pinned staging buffers.
  std::uint64_t direct_bytes = 0;  ///< Bytes of pinned memory that needed no staging.
  std::uint64_t chunks = 0;        ///< The pieces into which the staged bytes were cut.
};

/// A snapshot of one device's traffic and pools, as transfer_statistics() returns it.
struct TransferStatistics {
  TrafficStatistics uploads{};
  TrafficStatistics downloads{};
  PoolStatistics pinned{};
  PoolStatistics device{};
};

/// What the calls of a Context have done so far, with those of any that it shares its devices with.
/// A call counts for the side that produced its result.
struct Statistics {
  std::int64_t cpu_calls = 0;
  std::int64_t gpu_calls = 0;     ///< This includes calls that both sides worked on.
  std::int64_t redone_calls = 0;  ///< The calls in which the CPU redid the GPU's work.
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  /// The predicted CPU time less the measured time, summed over GPU calls that have a prediction.
  double saved_seconds = 0;
  /// These two count the traffic of all devices, start-up and calibration included.
  std::int64_t uploaded_bytes = 0;
  std::int64_t downloaded_bytes = 0;
  /// These two give what the pools hold now, in use or cached.
  std::int64_t device_bytes = 0;
  std::int64_t pinned_bytes = 0;
};

}  // namespace breakeven

#pragma once

#include "offload/regions.hpp"
#include "policy/tiling.hpp"
#include "transfer/chunks.hpp"

#include <functional>
#include <vector>

namespace breakeven::offload {

/// A finished part of the result.
struct Output {
  transfer::Block block;
  Region region;
};

/// Uploads, then kernels, then downloads. Different steps overlap.
struct Step {
  std::vector<transfer::Block> uploads{};
  std::vector<Call> kernels{};
  std::vector<Output> outputs{};
  /// It reuses buffers, so it must not begin until this many steps have wholly ended.
  std::size_t after = 0;
};

using Schedule = std::vector<Step>;

/// Gives a device matrix of so many rows and columns.
using Carve = std::function<Storage(Index rows, Index cols)>;

/// The steps of a level-3 call. Their outputs cover the result exactly once.
Schedule schedule(const Call& call, const Tiling& tiling, const Carve& carve);

/// The same for a batch, whose regions' columns are its items.
Schedule batch_schedule(const Call& call, const Tiling& tiling, const Carve& carve);

}  // namespace breakeven::offload

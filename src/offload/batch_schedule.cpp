#include "offload/schedule.hpp"
#include "routines/batch.hpp"

namespace breakeven::offload {
namespace {

/// The call with device buffers for a group of items.
Call on_buffers(const Call& call, Index group, const Carve& carve) {
  const Accesses access = accesses(call);
  Call kernel = call;
  for (const Slot slot : operands) {
    if (access[slot].used()) {
      kernel[slot] = carve(access[slot].rows, std::min(group, access[slot].cols));
      kernel[slot].ld = call[slot].ld == 0 ? 0 : kernel[slot].ld;
    }
  }
  if (has(call, Trait::factors_items)) {
    kernel.tau = carve(Index{sizeof(ItemFindings)} / element_bytes(call.scalar), group);
  }
  return kernel;
}

}  // namespace

// Groups of items go round a ring of buffers.
Schedule batch_schedule(const Call& call, const Tiling& tiling, const Carve& carve) {
  const Index group = tiling.tile_cols;
  std::vector<Call> ring(tiling.input_buffers);
  std::ranges::generate(ring, [&] { return on_buffers(call, group, carve); });
  Schedule steps;
  for (Index first = 0; first < call.batch; first += group) {
    const Range items{first, std::min(first + group, call.batch)};
    const Call part = items_of(call, items);
    const Accesses access = accesses(part);
    Call kernel = ring[steps.size() % ring.size()];
    kernel.batch = part.batch;
    Step step{.kernels = {kernel},
              .after = steps.size() < ring.size() ? 0 : steps.size() + 1 - ring.size()};
    for (const Slot slot : operands) {
      transfer::Block block{part[slot], kernel[slot], access[slot].rows, access[slot].cols,
                            access[slot].type_in(call.scalar)};
      if (block.host.ld == 0) {
        block.host.ld = block.host.twin_ld = block.device.ld = block.rows;
      }
      if (access[slot].read) {
        step.uploads.push_back(block);
      }
      if (access[slot].written) {
        step.outputs.push_back({block, {{0, block.rows}, items}});
      }
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace breakeven::offload

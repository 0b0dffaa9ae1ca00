#include "offload/schedule.hpp"
#include "routines/batch.hpp"

namespace breakeven::offload {

// Groups of items go round a ring of buffers. A solve's x replaces its b there.
Schedule batch_schedule(const Call& call, const Tiling& tiling, const Carve& carve) {
  const bool is_solve = has(call, Trait::solves_items);
  const Index group = tiling.tile_cols;
  const Accesses shape = accesses(call);
  std::vector<Call> ring;
  for (Index buffer = 0; buffer < tiling.input_buffers; ++buffer) {
    Call& kernel = ring.emplace_back(call);
    kernel.a =
        carve(is_solve ? padded_square(call.n) : shape.a.rows, std::min(group, shape.a.cols));
    kernel.b = carve(shape.b.rows, std::min(group, shape.b.cols));
    kernel.c = is_solve ? kernel.b : carve(shape.c.rows, group);
    kernel.a.ld = call.a.ld == 0 ? 0 : kernel.a.ld;
    kernel.b.ld = call.b.ld == 0 ? 0 : kernel.b.ld;
  }
  Schedule steps;
  for (Index first = 0; first < call.batch; first += group) {
    const Range items{first, std::min(first + group, call.batch)};
    const Call part = items_of(call, items);
    const Accesses access = accesses(part);
    Call kernel = ring[steps.size() % ring.size()];
    kernel.batch = part.batch;
    const auto block = [&](Slot slot) {
      transfer::Block result{part[slot], kernel[slot], access[slot].rows, access[slot].cols,
                             call.scalar};
      if (result.host.ld == 0) {
        result.host.ld = result.host.twin_ld = result.device.ld = result.rows;
      }
      return result;
    };
    Step step{.kernels = {kernel},
              .outputs = {{block(Slot::c), {{0, access.c.rows}, items}}},
              .after = steps.size() < ring.size() ? 0 : steps.size() + 1 - ring.size()};
    for (const Slot slot : matrices) {
      if (access[slot].read) {
        step.uploads.push_back(block(slot));
      }
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace breakeven::offload

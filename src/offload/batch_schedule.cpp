#include "offload/schedule.hpp"
#include "routines/batch.hpp"

namespace breakeven::offload {

// Groups of items go round a ring of buffers. A solve's x replaces its b there.
Schedule batch_schedule(const Call& call, const Tiling& tiling, const Carve& carve) {
  const bool is_solve = call.routine == Routine::solve_batch;
  const Index group = tiling.tile_cols;
  const Accesses shape = accesses(call);
  std::vector<Call> ring;
  for (Index slot = 0; slot < tiling.input_buffers; ++slot) {
    Call& kernel = ring.emplace_back(call);
    kernel.a =
        carve(is_solve ? padded_square(call.n) : shape[0].rows, std::min(group, shape[0].cols));
    kernel.b = carve(shape[1].rows, std::min(group, shape[1].cols));
    kernel.c = is_solve ? kernel.b : carve(shape[2].rows, group);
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
    const auto block = [&](std::size_t i) {
      transfer::Block result{part.*operand_members[i], kernel.*operand_members[i], access[i].rows,
                             access[i].cols, call.scalar};
      if (result.host.ld == 0) {
        result.host.ld = result.host.twin_ld = result.device.ld = result.rows;
      }
      return result;
    };
    Step step{.kernels = {kernel},
              .outputs = {{block(2), {{0, access[2].rows}, items}}},
              .after = steps.size() < ring.size() ? 0 : steps.size() + 1 - ring.size()};
    for (std::size_t i = 0; i < access.size(); ++i) {
      if (access[i].read) {
        step.uploads.push_back(block(i));
      }
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace breakeven::offload

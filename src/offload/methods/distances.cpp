#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {

// One tile of columns is computed while the one before it is downloaded.
void compute_distances(Workbench& bench, const Call& call) {
  const Accesses access = accesses(call);
  const Workbench::Outlet whole = bench.outlet(call.c, access.c.rows, access.c.cols, false);
  const auto load = [&](Slot slot) {
    const DeviceMatrix points = bench.matrix(access[slot].rows, access[slot].cols);
    bench.load(call[slot], points);
    return points.storage;
  };
  const bool is_condensed = call.distance.is_condensed;
  const Storage a = load(Slot::a);
  const Storage b = is_condensed ? Storage{} : load(Slot::b);
  const Index width = std::min(bench.tiling().tile_cols, call.n);
  std::array buffers{bench.matrix(call.m, width), bench.matrix(call.m, width)};
  for (Index first = 0; first < call.n; first += width) {
    Call tile{.routine = call.routine,
              .trans_a = call.trans_a,
              .trans_b = call.trans_b,
              .m = is_condensed ? call.m - first : call.m,
              .n = std::min(width, call.n - first),
              .k = call.k,
              .a = is_condensed ? a.at(first, 0, call.scalar, call.trans_a) : a,
              .b = is_condensed ? b : b.at(first, 0, call.scalar, call.trans_b),
              .distance = call.distance};
    const Access shape = accesses(tile).c;
    tile.c = {buffers[0].storage.data, shape.rows};
    const DeviceMatrix result{tile.c, shape.rows, shape.cols, call.scalar};
    bench.launch(tile);
    if (!bench.is_finite(result)) {
      throw Unusual{Redo::non_finite_result};
    }
    bench.finish_deliveries();
    const Storage place = is_condensed ? call.c.at(specs::pair_count(call.m, first), 0, call.scalar)
                                       : call.c.at(0, first, call.scalar);
    bench.deliver(result, {place, place, whole.pages});
    std::swap(buffers[0], buffers[1]);
  }
}

}  // namespace breakeven::offload

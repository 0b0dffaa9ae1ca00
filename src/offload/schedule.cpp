#include "offload/schedule.hpp"

#include <algorithm>
#include <utility>

namespace breakeven::offload {
namespace {

std::vector<Range> pieces(Index extent, Index width) {
  std::vector<Range> ranges;
  for (Index begin = 0; begin < extent; begin += width) {
    ranges.push_back({begin, std::min(begin + width, extent)});
  }
  return ranges;
}

/// Buffers that are used in turn, and the steps that must end before each is used again.
class Ring {
 public:
  Ring(Index size, Index rows, Index cols, Transpose op, const Carve& carve) {
    for (Index i = 0; i < size; ++i) {
      buffers_.push_back({op == Transpose::none ? carve(rows, cols) : carve(cols, rows), 0});
    }
  }

  /// Moves on to the next buffer, which the next step of `steps` will be the first to use.
  Storage advance(const Schedule& steps, std::size_t& after) {
    buffers_[current_].free_after = steps.size();
    current_ = (current_ + 1) % buffers_.size();
    after = std::max(after, buffers_[current_].free_after);
    return buffers_[current_].storage;
  }

 private:
  struct Buffer {
    Storage storage;
    std::size_t free_after;
  };

  std::vector<Buffer> buffers_;
  std::size_t current_ = 0;
};

/// The same part of a call on the host and on the device.
struct Counterparts {
  Call host;
  Call device;
  /// Where its output starts in the whole call's.
  Index row = 0;
  Index col = 0;
  bool reads_output = false;
  bool finishes_output = true;

  /// A region of op(operand).
  [[nodiscard]] transfer::Block block(Storage Call::*operand, Region region,
                                      Transpose op = Transpose::none,
                                      Part part = Part::full) const {
    const auto [rows, cols] = op == Transpose::none ? region : Region{region.cols, region.rows};
    return {(host.*operand).at(rows.begin, cols.begin, host.scalar),
            (device.*operand).at(rows.begin, cols.begin, host.scalar),
            rows.size(),
            cols.size(),
            host.scalar,
            part};
  }

  /// Adds the kernels and transfers of one region of the output to a step.
  void compute(Step& step, Storage Call::*output, Region region, Part part = Part::full) const {
    if (region.rows.empty() || region.cols.empty()) {
      return;
    }
    const transfer::Block result = block(output, region, Transpose::none, part);
    if (reads_output) {
      step.uploads.push_back(result);
    }
    std::ranges::copy(calls_for(device, region), std::back_inserter(step.kernels));
    if (finishes_output) {
      step.outputs.push_back({result,
                              {{row + region.rows.begin, row + region.rows.end},
                               {col + region.cols.begin, col + region.cols.end}}});
    }
  }
};

/// One pass over the terms `depth` of a product or rank update.
Counterparts pass_of(const Call& call, Range depth) {
  const Call part = restricted_depth(call, depth);
  return {.host = part,
          .device = part,
          .reads_output = depth.begin == 0 && call.beta != 0.0,
          .finishes_output = depth.end == call.k};
}

/// Adds panels of a and b in turn. Each is multiplied by all that has arrived of the other, so
/// the first kernel starts early and the work available grows as the square of the upload.
void grow_from_corner(Schedule& steps, const Counterparts& both, const Tiling& tiling,
                      std::size_t after) {
  const Call& call = both.host;
  const Range depth{0, call.k};
  Index rows = 0;
  Index cols = 0;
  Step step{.after = after};
  while (rows < call.m || cols < call.n) {
    if (cols == call.n || (rows < call.m && rows * call.n <= cols * call.m)) {
      const Range panel{rows, std::min(rows + tiling.tile_rows, call.m)};
      step.uploads.push_back(both.block(&Call::a, {panel, depth}, call.trans_a));
      both.compute(step, &Call::c, {panel, {0, cols}});
      rows = panel.end;
    } else {
      const Range panel{cols, std::min(cols + tiling.tile_cols, call.n)};
      if (!tiling.shared) {
        step.uploads.push_back(both.block(&Call::b, {depth, panel}, call.trans_b));
      }
      both.compute(step, &Call::c, {{0, rows}, panel});
      cols = panel.end;
    }
    if (!step.kernels.empty()) {
      steps.push_back(std::exchange(step, {.after = after}));
    }
  }
}

Schedule product(const Call& call, const Tiling& tiling, const Carve& carve) {
  const Tiling& t = tiling;
  Ring a(t.input_buffers, t.block_rows, t.depth, call.trans_a, carve);
  Ring b(t.shared ? 0 : t.input_buffers, t.depth, t.block_cols, call.trans_b, carve);
  Ring c(t.output_buffers, t.block_rows, t.block_cols, Transpose::none, carve);
  Schedule steps;
  std::size_t after = 0;
  for (const Range cols : pieces(call.n, t.block_cols)) {
    for (const Range rows : pieces(call.m, t.block_rows)) {
      const Storage output = c.advance(steps, after);
      for (const Range depth : pieces(call.k, t.depth)) {
        Counterparts both = pass_of(restricted(call, {rows, cols}), depth);
        both.row = rows.begin;
        both.col = cols.begin;
        both.device.a = a.advance(steps, after);
        both.device.b = t.shared ? both.device.a : b.advance(steps, after);
        both.device.c = output;
        grow_from_corner(steps, both, t, after);
      }
    }
  }
  return steps;
}

Schedule rank_update(const Call& call, const Tiling& tiling, const Carve& carve) {
  const Tiling& t = tiling;
  const bool weighted = is_weighted(call);
  const bool has_b = accesses(call).b.used();
  Ring a(t.input_buffers, call.n, t.depth, call.trans_a, carve);
  Ring b = weighted ? Ring(t.input_buffers, t.depth, 1, Transpose::none, carve)
                    : Ring(has_b ? t.input_buffers : 0, call.n, t.depth, call.trans_a, carve);
  const Storage output = carve(call.n, call.n);
  Schedule steps;
  std::size_t after = 0;
  for (const Range depth : pieces(call.k, t.depth)) {
    Counterparts both = pass_of(call, depth);
    both.device.a = a.advance(steps, after);
    both.device.b = has_b ? b.advance(steps, after) : Storage{};
    both.device.c = output;
    const Range terms{0, depth.size()};
    for (const Range panel : pieces(call.n, t.tile_rows)) {
      Step& step = steps.emplace_back(Step{.after = after});
      step.uploads.push_back(both.block(&Call::a, {panel, terms}, call.trans_a));
      if (has_b) {
        step.uploads.push_back(weighted ? both.block(&Call::b, {terms, {0, 1}})
                                        : both.block(&Call::b, {panel, terms}, call.trans_a));
      }
      const Range earlier{0, panel.begin};
      both.compute(
          step, &Call::c,
          call.triangle == Triangle::lower ? Region{panel, earlier} : Region{earlier, panel});
      both.compute(step, &Call::c, {panel, panel}, part_of(call.triangle));
    }
  }
  return steps;
}

Schedule panels(const Call& call, const Tiling& tiling, const Carve& carve) {
  const Tiling& t = tiling;
  const Accesses access = accesses(call);
  const bool left = call.from == From::left;
  const bool in_place = !access.c.used();
  const Range order{0, access.a.rows};
  const Storage a = carve(order.size(), order.size());
  Ring b(t.input_buffers, t.tile_rows, t.tile_cols, Transpose::none, carve);
  Ring c(in_place ? 0 : t.output_buffers, t.tile_rows, t.tile_cols, Transpose::none, carve);
  Schedule steps;
  std::size_t after = 0;
  for (const Range panel : left ? pieces(call.n, t.tile_cols) : pieces(call.m, t.tile_rows)) {
    const Region region = left ? Region{order, panel} : Region{panel, order};
    const Call part = restricted(call, region);
    Counterparts both{part, part, region.rows.begin, region.cols.begin, access.c.read};
    both.device.a = a;
    both.device.b = b.advance(steps, after);
    both.device.c = in_place ? Storage{} : c.advance(steps, after);
    Step& step = steps.emplace_back(Step{.after = after});
    if (panel.begin == 0) {
      step.uploads.push_back(both.block(&Call::a, {order, order}, Transpose::none, access.a.part));
    }
    const Region whole{{0, part.m}, {0, part.n}};
    step.uploads.push_back(both.block(&Call::b, whole));
    both.compute(step, in_place ? &Call::b : &Call::c, whole);
  }
  return steps;
}

}  // namespace

Schedule schedule(const Call& call, const Tiling& tiling, const Carve& carve) {
  const Pipeline pipeline = pipeline_of(call);
  return pipeline == Pipeline::product       ? product(call, tiling, carve)
         : pipeline == Pipeline::rank_update ? rank_update(call, tiling, carve)
                                             : panels(call, tiling, carve);
}

}  // namespace breakeven::offload

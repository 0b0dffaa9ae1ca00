#include "policy/tiling.hpp"

#include "routines/batch.hpp"
#include "routines/emulation.hpp"
#include "routines/methods.hpp"
#include "routines/stages.hpp"
#include "routines/turning.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven {
namespace {

constexpr double mebibyte = 1 << 20;
/// A step must move this much to repay its launch, its events and waking the team.
constexpr double least_step_bytes = 4 * mebibyte;
/// With more panels than this, the part of a pipeline that cannot overlap is already small.
constexpr double most_panels = 16;
/// Thinner panels starve the device's kernels, and give the copy too short a run.
constexpr Index least_panel = 256;
/// The smallest that a short budget may make them.
constexpr Index least_block = 16;

double real(Index value) { return static_cast<double>(value); }

Index most_rows(const Call& call, const Limits& limits) {
  return static_cast<Index>(limits.column_bytes) / element_bytes(call.scalar);
}

double bytes_of(const Access& access, ScalarType scalar) {
  return access.used() ? access.elements() * real(element_bytes(scalar)) : 0;
}

/// The bytes of the operands that `use` picks and that have no twin, or else of all that it picks.
double traffic(const Call& call, bool Access::*use, bool with_twins = false) {
  const Accesses access = accesses(call);
  double bytes = 0;
  for (const Slot slot : matrices) {
    const bool moves = with_twins || call[slot].twin == nullptr;
    bytes += access[slot].*use && moves ? bytes_of(access[slot], call.scalar) : 0;
  }
  return bytes;
}

/// A call whose operands each cross the link once.
Tiling moved_once(const Call& call) {
  return {.upload_bytes = traffic(call, &Access::read, true),
          .download_bytes = traffic(call, &Access::written, true)};
}

/// The width of the panels that cut `extent`, along which `bytes` of traffic are spread.
Index panel_width(Index extent, double bytes, const Limits& limits, double most = most_panels) {
  if (limits.tile > 0) {
    return std::min(extent, limits.tile);
  }
  const auto panels = static_cast<Index>(std::clamp(bytes / least_step_bytes, 1.0, most));
  return std::min(extent,
                  std::max(round_up(divide_up(extent, panels), least_panel), limits.least_width));
}

/// Halves a size, keeping it a multiple of the kernels' own tiles while it is large.
Index halved(Index size) {
  const Index half = divide_up(size, 2);
  return size > 4 * least_panel ? round_up(half, least_panel) : half;
}

bool within(const Tiling& tiling, const Limits& limits) {
  return tiling.device_bytes <= static_cast<double>(limits.device_bytes);
}

/// k is cut when the output is too small for its own panels to give any overlap.
Index depth_for(Index extent, Index k, double input_bytes, const Limits& limits) {
  const bool is_long = limits.tile > 0 || k >= 4 * extent;
  return is_long ? panel_width(k, input_bytes, limits) : k;
}

/// Sets the buffer counts and the memory of a product from its block and depth.
void size_product(Tiling& t, const Call& call) {
  const Index blocks =
      std::min(divide_up(call.m, t.block_rows) * divide_up(call.n, t.block_cols), ring_size);
  t.output_buffers = std::min<Index>(blocks, 2);
  t.input_buffers = std::min(blocks * divide_up(call.k, t.depth), ring_size);
  t.shared = t.shared && blocks == 1 && (call.trans_a != call.trans_b || t.depth == call.k);
  const double inputs = real(t.block_rows + (t.shared ? 0 : t.block_cols)) * real(t.depth);
  const double output = real(t.block_rows) * real(t.block_cols);
  t.device_bytes = (real(t.input_buffers) * inputs + real(t.output_buffers) * output) *
                   real(element_bytes(call.scalar));
}

bool same_matrix(const Call& call, const Accesses& access) {
  const bool mixed = call.trans_a != call.trans_b && call.trans_a != Transpose::none &&
                     call.trans_b != Transpose::none;
  return call.a.data != nullptr && call.a.data == call.b.data && call.a.ld == call.b.ld &&
         call.a.twin == call.b.twin && access.a.rows == access.b.rows &&
         access.a.cols == access.b.cols && !mixed;
}

/// A panel of rows is a short run in each column. Packing slows down when runs are shorter than a
/// page, and DMA straight from the caller's memory sooner still.
Index least_rows(const Call& call, Index block_rows) {
  const Index run_bytes = call.a.pinned ? 8 << 10 : 4 << 10;
  const Index fewest_panels = call.a.pinned ? 4 : 8;
  return std::min({run_bytes / element_bytes(call.scalar),
                   round_up(block_rows / fewest_panels, least_panel), block_rows});
}

Tiling tile_product(const Call& call, const Limits& limits) {
  const Accesses access = accesses(call);
  const double a = bytes_of(access.a, call.scalar);
  const double b = bytes_of(access.b, call.scalar);
  const double c = bytes_of(access.c, call.scalar);
  Tiling t{.block_rows = std::min(call.m, most_rows(call, limits)), .block_cols = call.n};
  t.shared = same_matrix(call, access);
  const bool squares = t.shared && call.trans_a == call.trans_b;
  t.depth = squares ? call.k : depth_for(std::max(call.m, call.n), call.k, a + b, limits);
  // Give up depth first: it costs no traffic, while each cut of the output uploads an input again.
  for (size_product(t, call); !within(t, limits); size_product(t, call)) {
    Index& longest = t.block_rows > t.block_cols ? t.block_rows : t.block_cols;
    Index& victim = t.depth * 8 > longest && t.depth > 1 ? t.depth : longest;
    if (victim <= least_block) {
      if (longest <= least_block) {
        return t;
      }
      longest = halved(longest);
    } else {
      victim = halved(victim);
    }
  }
  const Index row_blocks = divide_up(call.m, t.block_rows);
  const Index col_blocks = divide_up(call.n, t.block_cols);
  const Index passes = divide_up(call.k, t.depth);
  const double block_bytes = c / real(row_blocks * col_blocks);
  // The longer side of the output carries its traffic.
  const bool is_tall = t.block_rows > 4 * t.block_cols;
  const bool is_wide = t.block_cols > 4 * t.block_rows;
  const double rows_bytes = a / real(row_blocks * passes) + (is_wide ? 0 : block_bytes);
  const double cols_bytes = b / real(col_blocks * passes) + (is_tall ? 0 : block_bytes);
  t.tile_rows = squares && t.shared ? t.block_rows : panel_width(t.block_rows, rows_bytes, limits);
  if (limits.tile == 0) {
    t.tile_rows = std::max(t.tile_rows, least_rows(call, t.block_rows));
  }
  // With nothing to pack, a panel costs little, and a thinner last one ends the call sooner.
  const double panels = call.b.pinned && call.c.pinned ? 2 * most_panels : most_panels;
  t.tile_cols =
      t.shared && !squares ? t.tile_rows : panel_width(t.block_cols, cols_bytes, limits, panels);

  const Index row_tiles = divide_up(t.block_rows, t.tile_rows);
  const Index col_tiles = divide_up(t.block_cols, t.tile_cols);
  t.fits = true;
  t.upload_bytes =
      a * real(col_blocks) + (t.shared ? 0 : b * real(row_blocks)) + (access.c.read ? c : 0);
  t.download_bytes = c;
  t.steps = std::llround(std::min(
      real(row_blocks * col_blocks) * real(passes) * real(row_tiles + col_tiles - 1), 1e18));
  t.lead_in =
      (a / real(row_blocks * row_tiles) + (t.shared ? 0 : b / real(col_blocks * col_tiles))) /
      real(passes) / t.upload_bytes;
  t.lead_out = 1 / real(row_blocks * col_blocks * std::max(row_tiles, col_tiles));
  return t;
}

Tiling tile_rank_update(const Call& call, const Limits& limits) {
  const Accesses access = accesses(call);
  const double inputs = bytes_of(access.a, call.scalar) + bytes_of(access.b, call.scalar);
  const double c = bytes_of(access.c, call.scalar);
  const bool weighted = is_weighted(call);
  Tiling t{.block_rows = call.n, .block_cols = call.n};
  t.depth = depth_for(weighted ? 0 : call.n, call.k, inputs, limits);
  for (;; t.depth = halved(t.depth)) {
    t.input_buffers = std::min(divide_up(call.k, t.depth), ring_size);
    // gram's kernel keeps a weighted copy of one panel.
    t.device_bytes =
        real(t.input_buffers + (weighted ? 1 : 0)) * inputs * real(t.depth) / real(call.k) +
        real(call.n) * real(call.n) * real(element_bytes(call.scalar));
    if (within(t, limits) || t.depth <= least_block) {
      break;
    }
  }
  const Index passes = divide_up(call.k, t.depth);
  t.fits = within(t, limits) && call.n <= most_rows(call, limits);
  t.tile_rows = weighted ? call.n : panel_width(call.n, inputs / real(passes) + c, limits);
  t.tile_cols = t.tile_rows;
  t.upload_bytes = inputs + (access.c.read ? c : 0);
  t.download_bytes = c;
  const Index tiles = divide_up(call.n, t.tile_rows);
  t.steps = passes * tiles;
  t.lead_in = 1 / real(t.steps);
  t.lead_out = real(2 * tiles - 1) / real(tiles * tiles);
  return t;
}

Tiling tile_panels(const Call& call, const Limits& limits) {
  const Accesses access = accesses(call);
  const bool left = call.from == From::left;
  const Index order = access.a.rows;
  const Index extent = left ? call.n : call.m;
  const double a = bytes_of(access.a, call.scalar);
  const double b = bytes_of(access.b, call.scalar);
  const Index streams = access.c.used() ? 2 : 1;
  Tiling t;
  Index width = std::min(panel_width(extent, 2 * b, limits), most_rows(call, limits));
  // A triangular solve is a chain of small kernels whatever the width, so it takes few panels.
  if (is_triangular_solve(call) && limits.tile == 0) {
    width = std::min(
        {extent, std::max(width, round_up(order / 4, least_panel)), most_rows(call, limits)});
  }
  for (;; width = halved(width)) {
    t.steps = divide_up(extent, width);
    t.input_buffers = std::min(t.steps, ring_size + 1);
    t.device_bytes = real(order) * real(order + t.input_buffers * streams * width) *
                     real(element_bytes(call.scalar));
    if (within(t, limits) || width <= least_block) {
      break;
    }
  }
  t.fits = within(t, limits) && order <= most_rows(call, limits);
  t.output_buffers = t.input_buffers;
  t.block_rows = t.tile_rows = left ? order : width;
  t.block_cols = t.tile_cols = left ? width : order;
  t.upload_bytes = a + b + (access.c.read ? b : 0);
  t.download_bytes = b;
  t.lead_in = (a + (t.upload_bytes - a) / real(t.steps)) / t.upload_bytes;
  t.lead_out = 1 / real(t.steps);
  return t;
}

/// LU needs whole columns, and a third of them take about as long to factor as the next to upload.
/// Cholesky starts on the leading triangle that holds half of the data.
Index columns_factored_early(const Call& call, double upload_bytes, const Limits& limits) {
  const RoutineSpec& routine = spec_of(call);
  const Index order = square_order(call);
  if (!routine.has(Trait::factors)) {
    return 0;
  }
  if (limits.tile > 0) {
    return limits.tile < order ? limits.tile : 0;
  }
  const Index columns = routine.has(Trait::lu) ? order / 3 : order * 7 / 10;
  // Below this, the two steps lose more than the overlap gains.
  const double least_bytes = (routine.has(Trait::lu) ? 48 : 192) * mebibyte;
  return upload_bytes < least_bytes || call.a.twin != nullptr ? 0
                                                              : columns / least_panel * least_panel;
}

/// The columns that follow are brought up to date in strips, each while the next is uploaded.
void cut_late_columns(Tiling& t, const Call& call, const Limits& limits) {
  // Each strip is a chain of small kernels, and an early download costs a thread and a copy.
  constexpr double least_strip_bytes = 64 * mebibyte;
  constexpr double most_strips = 4;
  const Index late = call.n - t.depth;
  const double strips = t.upload_bytes * real(late) / real(call.n) / least_strip_bytes;
  const Index width = divide_up(late, static_cast<Index>(std::clamp(strips, 1.0, most_strips)));
  t.tile_cols = limits.tile > 0 ? divide_up(late, 2) : round_up(width, least_panel);
  t.downloads_early = has(call, Trait::lu) && accesses(call).a.written && call.a.twin == nullptr &&
                      (limits.tile > 0 || strips >= 2);
}

double spare_bytes(const Call& call) {
  const Access a = accesses(call).a;
  const double order = real(std::min(a.rows, a.cols));
  return describe(method_of(call)).spare_squares(call) * order * order *
         real(element_bytes(call.scalar));
}

Tiling tile_solver(const Call& call, const Limits& limits) {
  const Accesses access = accesses(call);
  Tiling t = moved_once(call);
  t.depth = columns_factored_early(call, t.upload_bytes, limits);
  if (t.depth > 0) {
    t.steps = 2;
    t.lead_in = 0.5;
    cut_late_columns(t, call, limits);
  }
  t.device_bytes =
      real(device_rows(call)) * real(access.a.cols) * real(element_bytes(call.scalar)) +
      spare_bytes(call) + bytes_of(access.b, call.scalar);
  for (const Slot slot : matrices) {
    t.device_bytes += is_turned_on_arrival(call, slot) ? bytes_of(access[slot], call.scalar) : 0;
  }
  t.fits = within(t, limits) && access.a.rows <= most_rows(call, limits);
  return t;
}

Tiling tile_decomposition(const Call& call, const Limits& limits) {
  const Accesses access = accesses(call);
  Tiling t = moved_once(call);
  double elements = 0;
  for (const Access& operand : access.of_matrices()) {
    elements += real(operand.rows) * real(operand.cols);
  }
  // A wide matrix is decomposed as its adjoint, and so are its vectors.
  const bool is_wide =
      call.m < call.n && (has(call, Trait::singular_values) || has(call, Trait::least_squares));
  t.device_bytes =
      (is_wide ? 2 : 1) * elements * real(element_bytes(call.scalar)) + spare_bytes(call);
  t.fits = within(t, limits);
  return t;
}

/// The points stay on the device, and the columns of the result pass through two buffers.
Tiling tile_distances(const Call& call, const Limits& limits) {
  constexpr double best_tile_bytes = 64 * mebibyte;
  Tiling t = moved_once(call);
  const double column_bytes = real(call.m) * real(element_bytes(call.scalar));
  const double room =
      std::min((static_cast<double>(limits.device_bytes) - t.upload_bytes) / 2, best_tile_bytes);
  t.tile_cols = static_cast<Index>(
      std::clamp(room / column_bytes, 1.0, real(limits.tile > 0 ? limits.tile : call.n)));
  t.output_buffers = 2;
  t.device_bytes = t.upload_bytes + real(t.output_buffers * t.tile_cols) * column_bytes;
  t.fits = within(t, limits);
  return t;
}

Tiling tile_direct(const Call& call, const Limits& limits) {
  Tiling t{.direct = true};
  t.upload_bytes = traffic(call, &Access::read);
  t.download_bytes = traffic(call, &Access::written);
  t.device_bytes = t.upload_bytes + 2 * t.download_bytes;
  t.fits = within(t, limits);
  return t;
}

/// A pipeline copies twins into buffers of its own. That is worth it only to overlap a good deal of
/// other traffic, to inspect them, or to keep gram's work space small.
bool runs_direct(const Call& call) {
  const RoutineSpec& routine = spec_of(call);
  if (routine.pipeline == Pipeline::direct) {
    return true;
  }
  if (!call.has_twin() || !accesses(call).c.used() || routine.is_lapack() ||
      routine.pipeline == Pipeline::batch || is_weighted(call)) {
    return false;
  }
  const double moved = traffic(call, &Access::read) + traffic(call, &Access::written);
  return 5 * moved <= traffic(call, &Access::read, true) + traffic(call, &Access::written, true);
}

Tiling tile_batch(const Call& call, const Limits& limits) {
  // Batched kernels need a few hundred items to fill a device, and count them in 16 bits. The
  // eigensolver's work space is over half a megabyte for each item, however small that is.
  constexpr double group_bytes = 32 * mebibyte;
  const Index most_items = has(call, Trait::spectral) ? 1024 : 32768;
  const Accesses access = accesses(call);
  const Index rows = std::max(access.c.rows, access.values.rows);
  Tiling t{.block_rows = rows, .block_cols = call.batch, .tile_rows = rows};
  t.upload_bytes = traffic(call, &Access::read, true);
  t.download_bytes = traffic(call, &Access::written, true);
  // With room for eigenvalues and findings.
  const double item_bytes = real(access.a.rows + access.b.rows + access.c.rows + call.n + 8) *
                            real(element_bytes(call.scalar));
  // A factorization works in a copy of one group.
  const Index copies = has(call, Trait::factors_items) ? 1 : 0;
  const double groups = std::ceil(item_bytes * real(call.batch) / group_bytes);
  t.tile_cols =
      std::min({limits.tile > 0 ? limits.tile : divide_up(call.batch, std::llround(groups)),
                call.batch, most_items});
  for (;; t.tile_cols = divide_up(t.tile_cols, 2)) {
    t.steps = divide_up(call.batch, t.tile_cols);
    t.input_buffers = std::min(t.steps, ring_size);
    t.device_bytes = real((t.input_buffers + copies) * t.tile_cols) * item_bytes;
    if (within(t, limits) || t.tile_cols == 1) {
      break;
    }
  }
  t.fits = within(t, limits) && rows <= most_rows(call, limits);
  t.lead_in = t.lead_out = 1 / real(t.steps);
  return t;
}

Tiling tile_by_pipeline(const Call& call, const Limits& limits) {
  if (runs_direct(call)) {
    return tile_direct(call, limits);
  }
  switch (pipeline_of(call)) {
    case Pipeline::product:
      return tile_product(call, limits);
    case Pipeline::rank_update:
      return tile_rank_update(call, limits);
    case Pipeline::panels:
      return tile_panels(call, limits);
    case Pipeline::batch:
      return tile_batch(call, limits);
    case Pipeline::solver:
      return tile_solver(call, limits);
    default:
      return (finds_distances(call) ? tile_distances : tile_decomposition)(call, limits);
  }
}

/// The operands that are held cross whole, before and after the pipeline.
Tiling tile_turning(const Call& call, const Limits& limits) {
  const Accesses access = accesses(call);
  double held_bytes = 0;
  // As they are stored. There is no kernel for a conjugate alone, so that takes two steps.
  double arriving_bytes = 0;
  double leaving_bytes = 0;
  for (const Slot slot : matrices) {
    if (is_held_on_device(call, slot)) {
      const double bytes =
          real(access[slot].rows) * real(access[slot].cols) * real(element_bytes(call.scalar));
      const double stored = call[slot].turned ? bytes : call[slot].conjugated ? 2 * bytes : 0;
      held_bytes += bytes;
      arriving_bytes += access[slot].read ? stored : 0;
      leaving_bytes += access[slot].written ? stored : 0;
    }
  }
  const bool has_room = held_bytes + std::max(arriving_bytes, leaving_bytes) <
                        static_cast<double>(limits.device_bytes);
  Limits rest = limits;
  rest.device_bytes -= has_room ? static_cast<std::size_t>(held_bytes + leaving_bytes) : 0;
  Tiling t = tile_by_pipeline(with_plain_twins(call), rest);
  t.fits = t.fits && has_room;
  t.upload_bytes = traffic(call, &Access::read);
  t.download_bytes = traffic(call, &Access::written);
  t.lead_in = is_turned_on_arrival(call, Slot::a) ? t.lead_in : 1;
  t.lead_out = 1;
  t.steps = 1;
  return t;
}

/// Each product slices its factors anew, so it wants wide panels.
Tiling tile_emulated(const Call& call, const Limits& limits) {
  constexpr Index least_width = 2048;
  const double bytes = emulation_bytes(call);
  const bool has_room = bytes < static_cast<double>(limits.device_bytes);
  Limits rest = limits;
  rest.device_bytes -= has_room ? static_cast<std::size_t>(bytes) : 0;
  rest.least_width = least_width;
  Tiling t = needs_turning(call) ? tile_turning(call, rest) : tile_by_pipeline(call, rest);
  t.fits = t.fits && has_room && limits.may_emulate;
  t.leaf = limits.tile > 0 ? std::min(limits.tile, emulation_leaf) : emulation_leaf;
  t.emulation_bytes = bytes;
  t.device_bytes += bytes;
  return t;
}

}  // namespace

Index device_rows(const Call& call) {
  constexpr Index least_padded = 1024;
  const Index rows = accesses(call).a.rows;
  const bool is_padded = has(call, Trait::lu) && has(call, Trait::factors) && rows > least_padded;
  return is_padded ? round_up(rows, 16 / element_bytes(call.scalar)) : rows;
}

Limits tuned(Limits limits, const LinkProfile& link) {
  limits.best_chunk =
      link.chunk_bytes == 0 ? slot_bytes : std::clamp(link.chunk_bytes, slot_bytes / 8, slot_bytes);
  limits.bypass_cache = link.bypass_cache;
  return limits;
}

Staging staging_for(double bytes, const Limits& limits) {
  // Every chunk leaves the link idle for some microseconds, and takes the driving thread as long.
  constexpr double least_chunk_bytes = mebibyte / 2;
  constexpr double fewest_chunks = 8;
  // The link waits for the first part, and the caller for the last. Smaller ones queue for a lock.
  constexpr double least_part_bytes = mebibyte / 8;
  constexpr double parts_per_thread = 32;
  constexpr double least_parts_per_thread = 4;
  // A smaller result is likely to be read while it is still in the cache.
  constexpr double least_bypass_bytes = 32 * mebibyte;
  const double threads = limits.threads;
  const double share = std::max(bytes / fewest_chunks, least_chunk_bytes);
  const double chunk = limits.chunk > 0 ? static_cast<double>(std::min(limits.chunk, slot_bytes))
                                        : std::min(share, static_cast<double>(limits.best_chunk));
  const double part =
      std::min(std::max(bytes / (parts_per_thread * threads), least_part_bytes), chunk / 2);
  return {static_cast<std::size_t>(chunk),
          static_cast<int>(std::clamp(bytes / part / least_parts_per_thread, 1.0, threads)),
          limits.bypass_cache && bytes >= least_bypass_bytes, static_cast<std::size_t>(part)};
}

bool can_block(const Call& call, const Limits& limits) {
  constexpr std::size_t least_budget = 32 << 10;
  return method_of(call) != Method::emulated && pipeline_of(call) != Pipeline::product &&
         !is_weighted(call) && !call.has_twin() && pipeline_of(call) != Pipeline::direct &&
         !is_batch(call.routine) && pipeline_of(call) != Pipeline::decomposition &&
         !has(call, Trait::inverts) && limits.device_bytes >= least_budget &&
         accesses(call).a.rows <= most_rows(call, limits);
}

Tiling blocked(const Call& call, const Limits& limits) {
  Tiling t = tile(call, limits);
  // Each level of halving moves the operands once more, and a solver's copies cost as much again.
  const double levels =
      std::ceil(std::log2(t.device_bytes / static_cast<double>(limits.device_bytes)) / 2);
  const double passes = std::max(levels, 1.0) + (pipeline_of(call) == Pipeline::solver ? 3 : 1);
  t.upload_bytes *= passes;
  t.download_bytes *= passes;
  t.steps = std::llround(std::exp2(std::max(levels, 1.0) + 1));
  t.lead_in = t.lead_out = 0.5;
  t.fits = can_block(call, limits);
  return t;
}

Tiling tile(const Call& call, const Limits& limits) {
  const bool turns = needs_turning(call);
  Tiling tiling = method_of(call) == Method::emulated ? tile_emulated(call, limits)
                  : turns                             ? tile_turning(call, limits)
                                                      : tile_by_pipeline(call, limits);
  if (call.has_twin() && !tiling.direct && !turns) {
    for (const auto& [bytes, use] : {std::pair{&tiling.upload_bytes, &Access::read},
                                     std::pair{&tiling.download_bytes, &Access::written}}) {
      *bytes *= *bytes > 0 ? traffic(call, use) / traffic(call, use, true) : 0;
    }
  }
  tiling.staging = staging_for(tiling.upload_bytes + tiling.download_bytes, limits);
  return tiling;
}

}  // namespace breakeven

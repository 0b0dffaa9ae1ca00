#include "offload/blocked.hpp"

#include "host/matrix.hpp"
#include "offload/attempt.hpp"
#include "offload/halves.hpp"
#include "offload/pivot_checks.hpp"
#include "routines/stages.hpp"
#include "system/guards.hpp"
#include "transfer/chunks.hpp"

#include <cmath>
#include <mutex>

namespace breakeven::offload {
namespace {

class Blocks {
 public:
  Blocks(const RunWhole& run_whole, const host::Executor& host, bool on_copies)
      : run_whole_(run_whole), host_(host), on_copies_(on_copies) {}

  /// On copies, it throws Unusual if the whole call is the host's business.
  void run(const Call& call) {
    if (is_trivial(call)) {
      return;
    }
    if (const std::optional<Outcome> outcome = run_whole_(call)) {
      note(call, *outcome);
    } else if (pipeline_of(call) == Pipeline::product || square_order(call) < smallest_cut) {
      note(call, {Side::cpu});
    } else if (has(call, Trait::factors)) {
      factor(call);
    } else {
      for (const Call& part : halves(call)) {
        run(part);
      }
    }
  }

  /// A getrs, potrs or trsm.
  void solve(const Call& call) {
    if (!spec_of(call).is_lapack()) {
      return run(call);
    }
    const bool plain = call.trans_a == Transpose::none;
    const auto interchange = [&](bool forward) {
      swap_rows(call.b, call.k, call.scalar, call.pivots, {0, pivot_count(call)}, forward,
                host_.threads());
    };
    if (plain) {
      interchange(true);
    }
    for (const Call& step : triangular_solves(call)) {
      run(step);
    }
    if (!plain) {
      interchange(false);
    }
  }

  [[nodiscard]] Outcome outcome() const {
    Outcome outcome = first_redo_;
    outcome.side = used_host_ ? Side::split : Side::gpu;
    return outcome;
  }

 private:
  static constexpr Index smallest_cut = 16;

  void note(const Call& call, const Outcome& outcome) {
    const bool is_numerical = outcome.redo != Redo::none && outcome.redo != Redo::device_failure &&
                              outcome.redo != Redo::out_of_memory;
    if (on_copies_ && is_numerical) {
      throw Unusual{outcome.redo};
    }
    used_host_ = used_host_ || outcome.side != Side::gpu;
    if (first_redo_.redo == Redo::none) {
      first_redo_ = outcome;
    }
    if ((outcome.side == Side::cpu ? host_.run(call) : outcome.info) != 0) {
      throw Unusual{Redo::failed_factorization};
    }
  }

  void factor(const Call& call) {
    const Index half = square_order(call) / 2;
    const FactorSteps steps = factor_steps(call, half);
    const Index count = pivot_count(call);
    run(steps.first);
    swap_rows(steps.solve.b, steps.second.n, call.scalar, call.pivots, {0, std::min(half, count)},
              true, host_.threads());
    run(steps.solve);
    run(steps.update);
    run(steps.second);
    for (Index i = half; i < count; ++i) {
      call.pivots.set(i, call.pivots.get(i) + half);
    }
    swap_rows(call.a, half, call.scalar, call.pivots, {half, count}, true, host_.threads());
  }

  const RunWhole& run_whole_;
  const host::Executor& host_;
  bool on_copies_;
  bool used_host_ = false;
  Outcome first_redo_;
};

/// Throws Unusual with `redo` if it is not finite.
double largest_magnitude(Storage matrix, const Access& access, ScalarType scalar, int threads,
                         Redo redo) {
  const transfer::Block block{matrix, {}, access.rows, access.cols, scalar, access.part};
  constexpr std::size_t chunk_bytes = 16 << 10;
  std::mutex mutex;
  double largest = 0;
  host::for_each_part(access.cols, access.elements() * 8, threads, [&](Range cols) {
    std::array<std::byte, chunk_bytes> discarded;
    const Index height = static_cast<Index>(chunk_bytes) / element_bytes(scalar);
    double found = 0;
    for (Index col = cols.begin; col < cols.end; ++col) {
      const Range rows = rows_in(access.part, access.rows, col);
      for (Index row = rows.begin; row < rows.end; row += height) {
        const transfer::Chunk chunk{{row, std::min(row + height, rows.end)}, {col, col + 1}};
        found = std::max(found, transfer::pack_and_inspect(block, chunk, discarded.data()));
      }
    }
    const std::lock_guard lock(mutex);
    largest = std::max(largest, found);
  });
  if (!std::isfinite(largest)) {
    throw Unusual{redo};
  }
  return largest;
}

Outcome solve_on_copies(const Call& call, const RunWhole& run_whole, const host::Executor& host) {
  const RoutineSpec& routine = spec_of(call);
  const Accesses access = accesses(call);
  const ScalarType scalar = call.scalar;
  const auto inspect = [&](Storage matrix, Slot operand, Redo redo) {
    return largest_magnitude(matrix, access[operand], scalar, host.threads(), redo);
  };
  const auto copy = [&](Storage from, Storage to, Slot operand) {
    const Access& shape = access[operand];
    host::copy(from, to, {shape.rows, shape.cols, scalar, shape.part}, host.threads());
  };
  if (!routine.has(Trait::factors) && has_unusable_factors(call)) {
    throw Unusual{Redo::failed_factorization};
  }
  const double largest_input = inspect(call.a, Slot::a, Redo::non_finite_input);
  inspect(call.b, Slot::b, Redo::non_finite_input);

  Blocks blocks(run_whole, host, true);
  Call work = call;
  const host::Matrix a(routine.has(Trait::factors) ? access.a.rows : 0, access.a.cols, scalar);
  const host::Matrix b(access.b.rows, access.b.cols, scalar);
  std::vector<Index> pivots(routine.has(Trait::factors) ? pivot_count(call) : 0);
  work.b = b.storage();
  if (routine.has(Trait::factors)) {
    work.a = a.storage();
    work.pivots = {pivots.data()};
    copy(call.a, work.a, Slot::a);
    blocks.run(factor_stage(work));
    inspect(work.a, Slot::a, Redo::non_finite_result);
    require_sound_pivots(call, {work.a.data, work.a.ld + 1}, largest_input);
  }
  if (routine.has(Trait::solves)) {
    copy(call.b, work.b, Slot::b);
    blocks.solve(solve_stage(work));
    inspect(work.b, Slot::b, Redo::non_finite_result);
  }
  Outcome outcome = blocks.outcome();  // Nothing below can fail.
  copy(work.b, has(call, Trait::preserves_inputs) ? call.c : call.b, Slot::b);
  if (access.a.written) {
    copy(work.a, call.a, Slot::a);
    for (Index i = 0; i < pivot_count(call); ++i) {
      call.pivots.set(i, pivots[i]);
    }
  }
  return outcome;
}

}  // namespace

Outcome run_blocked(const Call& call, const RunWhole& run_whole, const host::Executor& host) {
  if (pipeline_of(call) != Pipeline::solver) {
    Blocks blocks(run_whole, host, false);
    blocks.run(call);
    return blocks.outcome();
  }
  try {
    const system::QuietFloatingPoint quiet;
    return solve_on_copies(call, run_whole, host);
  } catch (const Unusual& unusual) {
    return {Side::cpu, unusual.redo};
  } catch (const std::bad_alloc&) {
    return {Side::cpu, Redo::out_of_memory, "the host has no room for a copy"};
  }
}

}  // namespace breakeven::offload

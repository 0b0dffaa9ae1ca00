#include "offload/emulation.hpp"

#include "offload/halves.hpp"
#include "offload/regions.hpp"
#include "routines/emulation.hpp"
#include "routines/methods.hpp"
#include "routines/stages.hpp"

#include <vector>

namespace breakeven::offload {
namespace {

class Emulation {
 public:
  Emulation(Attempt& attempt, std::int32_t* info)
      : attempt_(attempt), info_(info), leaf_(attempt.tiling().leaf) {}

  void run(const Call& call) {
    if (pipeline_of(call) == Pipeline::product) {
      multiply(call);
    } else if (has(call, Trait::factors)) {
      factor(call);
    } else if (!is_worth_halving(call)) {
      launch_native(call);
    } else if (has(call, Trait::solves)) {
      substitute(call);
    } else {
      std::ranges::for_each(halves(call), [&](const Call& half) { run(half); });
    }
  }

 private:
  [[nodiscard]] bool is_worth_halving(const Call& call) const {
    const Index order = square_order(call);
    const Index others = call.from == From::left ? call.n : call.m;
    return order > leaf_ && is_worth_emulating(order / 2, order / 2,
                                               has(call, Trait::sided) ? others : call.k, leaf_);
  }

  void launch_native(const Call& call) {
    const Call kernel = with_method(call, Method::any);
    attempt_.grow_workspace(kernel);
    attempt_.launch_whole(kernel, spec_of(call).is_lapack() ? info_ : nullptr);
  }

  void multiply(const Call& call) {
    const Index longest = std::max({call.m, call.n, call.k});
    if (!is_worth_emulating(call.m, call.n, call.k, leaf_)) {
      return launch_native(call);
    }
    if (longest <= longest_emulated(call.scalar)) {
      return attempt_.launch_whole(with_method(call, Method::emulated));
    }
    const Index half = round_up(longest / 2, emulation_leaf);
    for (const Range part : {Range{0, half}, Range{half, longest}}) {
      multiply(longest == call.k   ? restricted_depth(call, part)
               : longest == call.m ? restricted(call, {part, {0, call.n}})
                                   : restricted(call, {{0, call.m}, part}));
    }
  }

  void factor(const Call& call) {
    if (square_order(call) <= leaf_) {
      launch_native(call);
      return require_success();
    }
    const FactorSteps steps = factor_steps(call, round_up(square_order(call) / 2, leaf_));
    factor(steps.first);
    interchange(steps.solve.b, steps.second.n, steps.first);
    run(steps.solve);
    run(steps.update);
    factor(steps.second);
    interchange(steps.update.a, steps.first.n, steps.second);
    renumber(steps.second, steps.first.n);
  }

  /// A getrs or potrs. A transposed one would need its interchanges in reverse, so it is native.
  void substitute(const Call& call) {
    if (has(call, Trait::lu) && call.trans_a != Transpose::none) {
      return launch_native(call);
    }
    interchange(call.b, call.k, call);
    for (const Call& step : triangular_solves(call)) {
      run(step);
    }
  }

  void interchange(Storage matrix, Index cols, const Call& step) {
    if (has(step, Trait::lu)) {
      attempt_.lane().kernels->swap_rows(step.scalar, matrix, cols, step.pivots, pivot_count(step));
    }
  }

  /// The same bytes on both sides, once the kernels have ended.
  transfer::Block fetch(void* host, void* device, Index count, ScalarType of_same_size) {
    const transfer::Block block{{static_cast<std::byte*>(host), count},
                                {static_cast<std::byte*>(device), count},
                                count,
                                1,
                                of_same_size};
    attempt_.lane().stream->synchronize();
    attempt_.runtime().wait(*attempt_.download(block));
    return block;
  }

  /// The next kernel would overwrite this one's status.
  void require_success() {
    std::int32_t status = 0;
    fetch(&status, info_, 1, ScalarType::s);
    if (status != 0) {
      throw Unusual{Redo::failed_factorization};
    }
  }

  /// Makes a step's pivots count from so many rows higher.
  void renumber(const Call& step, Index rows) {
    if (!has(step, Trait::lu)) {
      return;
    }
    std::vector<Index> pivots(pivot_count(step));
    const transfer::Block block =
        fetch(pivots.data(), step.pivots.data, pivot_count(step), ScalarType::d);
    std::ranges::for_each(pivots, [&](Index& pivot) { pivot += rows; });
    attempt_.runtime().wait(*attempt_.upload(block, false));
  }

  Attempt& attempt_;
  std::int32_t* info_;
  Index leaf_;
};

}  // namespace

void launch_emulated(Attempt& attempt, const Call& kernel, std::int32_t* info) {
  Emulation(attempt, info).run(kernel);
}

}  // namespace breakeven::offload

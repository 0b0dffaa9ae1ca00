#include "offload/methods/iteration.hpp"

#include "offload/methods/steps.hpp"
#include "routines/routines.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::offload {
namespace {

double norm_of(const BlockDiagonal& blocks) {
  double length = 0;
  for (const Dense& block : blocks) {
    length = std::hypot(length, norm(block));
  }
  return length;
}

NewtonStep step_from(BlockDiagonal blocks) {
  NewtonStep step{std::move(blocks), {}};
  double order = 0;
  for (const Dense& block : step.blocks) {
    step.inverses.push_back(inverse(block));
    order += static_cast<double>(block.rows);
  }
  const double size = norm_of(step.blocks);
  const double inverse_size = norm_of(step.inverses);
  // An inverse that has hardly a digit could put an eigenvalue on either side of an axis.
  if (!(size * inverse_size * epsilon(step.blocks[0].scalar()) < std::sqrt(order) / 100)) {
    throw Unusual{Redo::near_threshold};
  }
  step.scale = std::sqrt(inverse_size) / std::sqrt(size);
  return step;
}

double roundings(const Dense& x, double fixed, double for_each_root) {
  const auto order = static_cast<double>(std::max(x.rows, x.cols));
  return epsilon(x.scalar()) * (fixed + for_each_root * std::sqrt(order));
}

}  // namespace

Dense IteratedCall::load(Slot slot) {
  const Access access = accesses(call_)[slot];
  const DeviceMatrix matrix = bench_.matrix(access.rows, access.cols);
  require_moderate(bench_.load(call_[slot], matrix), call_.scalar);
  return algebra_.view(matrix.storage, access.rows, access.cols);
}

void IteratedCall::deliver(const Dense& result, Slot slot) {
  // A download may read it until the call ends, so its memory is not the algebra's to use again.
  const DeviceMatrix matrix = bench_.matrix(result.rows, result.cols);
  assign(result, algebra_.view(matrix.storage, matrix.rows, matrix.cols));
  bench_.require_success(matrix);
  bench_.deliver(matrix,
                 bench_.outlet(call_[slot], matrix.rows, matrix.cols, accesses(call_)[slot].read));
}

BlockDiagonal iterate_newton(BlockDiagonal blocks, double accuracy,
                             const std::function<BlockDiagonal(const NewtonStep&)>& advance) {
  // An eigenvalue needs about six steps, and one more for each halving of its angle to the axis.
  // In single precision, more would settle an angle that is only rounding.
  const int most_steps = is_single(blocks[0].scalar()) ? 14 : 24;
  for (int count = 0; count < most_steps; ++count) {
    const NewtonStep step = step_from(std::move(blocks));
    blocks = advance(step);
    double change = 0;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      change = std::hypot(change, norm(blocks[i] - step.blocks[i]));
    }
    if (change * change <= accuracy) {
      return blocks;
    }
    if (!std::isfinite(change)) {
      break;
    }
  }
  throw Unusual{Redo::inaccurate_result};
}

// The sign of [a c; 0 -b] is [s 2sx; 0 -s], where s is that of a.
Dense solve_by_sign(const Dense& a, const Dense& b, Dense c) {
  const bool is_own_partner = a.storage.data == b.storage.data;
  const BlockDiagonal signs = iterate_newton(
      is_own_partner ? BlockDiagonal{a} : BlockDiagonal{a, b}, epsilon(a.scalar()),
      [&](const NewtonStep& step) {
        const Dense& last = step.inverses.back();
        c = step.mean(
            c, step.inverses[0] * c * (is_own_partner && a.op != b.op ? adjoint(last) : last));
        BlockDiagonal next;
        for (std::size_t i = 0; i < step.blocks.size(); ++i) {
          next.push_back(step.mean(step.blocks[i], step.inverses[i]));
        }
        return next;
      });
  for (const double sign : {-1, 1}) {
    if (std::ranges::all_of(
            signs, [&](const Dense& s) { return norm(s - sign * identity_like(s)) < 1; })) {
      return (sign / 2) * c;
    }
  }
  throw Unusual{Redo::inaccurate_result};
}

double hosts_residual(const Dense& x) { return roundings(x, 3, 0.6); }

Dense refined(Dense x, const std::function<Residual(const Dense& x)>& residual_of,
              const std::function<Dense(const Dense& x, const Dense& residual)>& corrected) {
  constexpr int most_corrections = 3;
  // What the products that find a residual may round by themselves.
  const double noise = roundings(x, 0.5, 0.15);
  double before = INFINITY;
  for (int count = 0;; ++count) {
    const Residual residual = residual_of(x);
    const double error = norm(residual.matrix) / residual.size;
    if (!std::isfinite(residual.size) || !std::isfinite(error)) {
      throw Unusual{Redo::non_finite_result};
    }
    if (error <= noise || (count > 0 && error <= hosts_residual(x))) {
      return x;
    }
    if (count == most_corrections || error > before / 2) {
      throw Unusual{Redo::inaccurate_result};
    }
    before = error;
    x = corrected(x, residual.matrix);
  }
}

}  // namespace breakeven::offload

#include "offload/halves.hpp"

#include "host/matrix.hpp"
#include "offload/regions.hpp"
#include "routines/stages.hpp"

#include <algorithm>

namespace breakeven::offload {
namespace {

std::vector<Call> rank_update_halves(const Call& call, Range first, Range second) {
  std::vector<Call> calls = calls_for(call, {first, first});
  const bool lower = call.triangle == Triangle::lower;
  for (const Region& region :
       {lower ? Region{second, first} : Region{first, second}, Region{second, second}}) {
    std::ranges::copy(calls_for(call, region), std::back_inserter(calls));
  }
  return calls;
}

std::vector<Call> sided_halves(const Call& call, Range first, Range second) {
  if (accesses(call).c.used()) {
    return {on_diagonal(call, first), off_diagonal(call, first, second), on_diagonal(call, second),
            off_diagonal(call, second, first)};
  }
  // Make `second` the part that depends on `first`.
  const bool is_lower = (call.triangle == Triangle::lower) == (call.trans_a == Transpose::none);
  if (is_lower != (call.from == From::left)) {
    std::swap(first, second);
  }
  Call between = off_diagonal(call, second, first);
  Call last = on_diagonal(call, second);
  if (!is_triangular_solve(call)) {
    return {last, between, on_diagonal(call, first)};
  }
  between.alpha = -1;
  between.beta = call.alpha;
  last.alpha = 1;
  return {on_diagonal(call, first), between, last};
}

}  // namespace

FactorSteps factor_steps(const Call& call, Index columns) {
  const ScalarType scalar = call.scalar;
  const Storage below = call.a.at(columns, 0, scalar);
  const Storage beside = call.a.at(0, columns, scalar);
  Call first = call;
  first.n = columns;
  Call second = call;
  second.m = call.m - columns;
  second.n = call.n - columns;
  second.a = call.a.at(columns, columns, scalar);
  Call solve{.routine = Routine::trsm,
             .scalar = scalar,
             .m = columns,
             .n = second.n,
             .a = call.a,
             .b = beside};
  Call update{.scalar = scalar,
              .m = second.m,
              .n = second.n,
              .k = columns,
              .alpha = -1,
              .beta = 1,
              .a = below,
              .b = beside,
              .c = second.a};
  if (has(call, Trait::lu)) {
    solve.diagonal = Diagonal::unit;
    second.pivots.data = static_cast<Index*>(call.pivots.data) + columns;
    return {first, solve, update, second};
  }
  update.routine = hermitian_update(scalar);
  solve.triangle = update.triangle = call.triangle;
  solve.trans_a = Transpose::adjoint;
  if (call.triangle == Triangle::lower) {
    solve.from = From::right;
    solve.b = below;
    std::swap(solve.m, solve.n);
  } else {
    update.trans_a = Transpose::adjoint;
    update.a = beside;
  }
  return {first, solve, update, second};
}

std::vector<Call> halves(const Call& call) {
  const Range first{0, square_order(call) / 2};
  const Range second{first.end, square_order(call)};
  return pipeline_of(call) == Pipeline::rank_update ? rank_update_halves(call, first, second)
                                                    : sided_halves(call, first, second);
}

std::array<Call, 2> triangular_solves(const Call& call) {
  const bool is_lu = has(call, Trait::lu);
  const bool plain = is_lu ? call.trans_a == Transpose::none : call.triangle == Triangle::lower;
  const auto solve = [&](bool takes_lower) {
    Call step = call;
    step.routine = Routine::trtrs;
    if (is_lu) {
      step.triangle = takes_lower ? Triangle::lower : Triangle::upper;
      step.diagonal = takes_lower ? Diagonal::unit : Diagonal::stored;
    } else {
      step.trans_a = takes_lower ? Transpose::none : Transpose::adjoint;
    }
    return solve_stage(step);
  };
  return {solve(plain), solve(!plain)};
}

void swap_rows(Storage matrix, Index cols, ScalarType scalar, Pivots pivots, Range interchanges,
               bool forward, int threads) {
  constexpr double cache_line_bytes = 64;
  const double bytes = static_cast<double>(cols * interchanges.size()) * cache_line_bytes;
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    host::for_each_part(cols, bytes, threads, [&](Range part) {
      for (Index col = part.begin; col < part.end; ++col) {
        T* column = matrix.as<T>() + col * matrix.ld;
        for (Index step = 0; step < interchanges.size(); ++step) {
          const Index row = forward ? interchanges.begin + step : interchanges.end - 1 - step;
          std::swap(column[row], column[pivots.get(row) - 1]);
        }
      }
    });
  });
}

}  // namespace breakeven::offload

#pragma once

#include "routines/call.hpp"
#include "routines/distance.hpp"

namespace breakeven {

constexpr Points points_of(const Storage& storage, Transpose op, Index count) {
  return op == Transpose::none ? Points{storage.data, count, 1, storage.ld}
                               : Points{storage.data, count, storage.ld, 1};
}

constexpr DistanceTask distance_task(const Call& call) {
  const auto [metric, is_condensed] = call.distance;
  return {points_of(call.a, call.trans_a, call.m),
          is_condensed ? points_of(call.a, call.trans_a, std::min(call.m, call.n))
                       : points_of(call.b, call.trans_b, call.n),
          call.k,
          call.c.data,
          call.c.ld,
          metric,
          is_condensed};
}

}  // namespace breakeven

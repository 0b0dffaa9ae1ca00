#pragma once

#include "routines/specs/functions.hpp"

namespace breakeven::specs {

/// The distances from each of the first `leading` of some points to all the later ones.
constexpr Index pair_count(Index points, Index leading) {
  const Index counted = std::min(leading, points);
  return counted * points - counted * (counted + 1) / 2;
}

constexpr Accesses distances_accesses(const Call& call) {
  const Access a = input(call.m, call.k, call.trans_a);
  return call.distance.is_condensed
             ? Accesses{.a = a, .c = output(pair_count(call.m, call.n), 1)}
             : Accesses{a, input(call.n, call.k, call.trans_b), output(call.m, call.n)};
}

constexpr double distances_flops(const Call& call) {
  const Sizes s(call);
  return (call.distance.is_condensed ? 1.5 : 3) * s.m * s.n * s.k;
}

inline constexpr RoutineSpec distances =
    own_routine({Routine::distances, "distances", "mnk", distances_flops, distances_accesses,
                 Method::differences},
                {.host_share = 0.15, .host_passes = 1, .device_share = 0.15, .column_seconds = 0},
                Fill::random, Trait::real);

}  // namespace breakeven::specs

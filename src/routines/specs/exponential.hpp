#pragma once

#include "routines/spec.hpp"

namespace breakeven::specs {

constexpr Accesses expm_accesses(const Call& call) {
  return {.a = input(call.n, call.n), .c = output(call.n, call.n)};
}

inline constexpr RoutineSpec expm{
    .routine = Routine::expm,
    .names = {"expm"},
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = Traits::none(),
    .objection = no_objection,
    // Six products and a solve. The squarings that follow depend on the matrix.
    .flops = square_flops<44, 0>,
    .cost = Cost{.host_share = 1, .host_passes = 8, .device_share = 0.7, .column_seconds = 4e-6},
    .accesses = expm_accesses,
    .work_space = no_work_space,
    .trials = by_proportions(Shapes::none(), Fill::dominant),
    .methods = {Method::pade},
};

}  // namespace breakeven::specs

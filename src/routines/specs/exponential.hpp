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
    .traits = {Trait::exponential},
    .objection = no_objection,
    // Six products and a solve. The squarings that follow depend on the matrix.
    .flops = square_flops<44, 0>,
    .accesses = expm_accesses,
    .work_space = no_work_space,
    .trials = by_proportions(Shapes::none(), Fill::dominant),
    .methods = {Method::pade},
};

}  // namespace breakeven::specs

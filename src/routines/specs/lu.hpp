#pragma once

#include "routines/spec.hpp"

// LU with partial pivoting.
namespace breakeven::specs {

constexpr double getrf_flops(const Call& call) {
  const Sizes s(call);
  return s.least * s.least * (s.most - s.least / 3);
}

constexpr Accesses getrf_accesses(const Call& call) { return {overwritten(input(call.m, call.n))}; }

inline constexpr RoutineSpec getrf{
    .routine = Routine::getrf,
    .names = {"getrf"},
    .arguments = {size(m), size(n), matrix(a), ld(a), pivots, info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::lu, Trait::factors},
    .objection = no_objection,
    .flops = getrf_flops,
    .cost = Cost{.host_share = 1, .host_passes = 18, .device_share = 0.7, .column_seconds = 2e-6},
    .accesses = getrf_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"m", "n"}, Fill::random),
    .methods = {Method::look_ahead, Method::lu, Method::emulated},
};

constexpr Accesses getrs_accesses(const Call& call) {
  return {input(call.n, call.n), overwritten(input(call.n, call.k))};
}

inline constexpr RoutineSpec getrs{
    .routine = Routine::getrs,
    .names = {"getrs"},
    .arguments = {trans(a), size(n), size(k), matrix(a), ld(a), pivots, matrix(b), ld(b), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::lu, Trait::solves},
    .objection = no_objection,
    .flops = square_flops<0, 2>,
    .cost = Cost{.host_share = 1, .host_passes = 3, .device_share = 0.8, .column_seconds = 0.8e-6},
    .accesses = getrs_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k", one_column}, Fill::dominant),
    .methods = {Method::whole},
};

constexpr Accesses gesv_accesses(const Call& call) {
  return {overwritten(input(call.n, call.n)), overwritten(input(call.n, call.k))};
}

inline constexpr RoutineSpec gesv{
    .routine = Routine::gesv,
    .names = {"gesv"},
    .arguments = {size(n), size(k), matrix(a), ld(a), pivots, matrix(b), ld(b), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::lu, Trait::factors, Trait::solves},
    .objection = no_objection,
    .flops = square_flops<2, 2>,
    .cost = getrf.cost,
    .accesses = gesv_accesses,
    .work_space = no_work_space,
    .trials = {{"nk", "k"}, Likeness::system, Fill::random, Fill::random, Comparison::outputs},
    .methods = {Method::look_ahead, Method::lu, Method::emulated},
};

constexpr Accesses getri_accesses(const Call& call) { return {overwritten(input(call.n, call.n))}; }

inline constexpr RoutineSpec getri{
    .routine = Routine::getri,
    .names = {"getri"},
    .arguments = {size(n), matrix(a), ld(a), pivots, work(scalars), length(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::lu, Trait::inverts},
    .objection = no_objection,
    .flops = square_flops<4, 0>,
    .cost =
        Cost{.host_share = 0.6, .host_passes = 14, .device_share = 0.7, .column_seconds = 1.5e-6},
    .accesses = getri_accesses,
    .work_space = column_of_work,
    .trials = by_proportions(Shapes::none(), Fill::dominant),
    .methods = {Method::lu_inverse},
};

constexpr Accesses solve_lu_accesses(const Call& call) {
  const Access sides = input(call.n, call.k);
  return {input(call.n, call.n), sides, overwritten(sides, false)};
}

inline constexpr RoutineSpec solve_lu{
    .routine = Routine::solve_lu,
    .names = Names("solve_lu").traced_as("gesv"),
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::lu, Trait::factors, Trait::solves, Trait::preserves_inputs},
    .objection = no_objection,
    .flops = square_flops<2, 2>,
    .cost = getrf.cost,
    .accesses = solve_lu_accesses,
    .work_space = no_work_space,
    .trials = gesv.trials,
    .methods = {Method::look_ahead, Method::lu, Method::emulated},
};

}  // namespace breakeven::specs

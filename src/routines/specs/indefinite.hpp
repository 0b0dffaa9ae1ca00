#pragma once

#include "routines/spec.hpp"

// Symmetric and Hermitian matrices that need not be definite. A complex type has both kinds.
namespace breakeven::specs {

constexpr Accesses sytrf_accesses(const Call& call) {
  return {overwritten(triangle(call.n, call))};
}

inline constexpr RoutineSpec sytrf{
    .routine = Routine::sytrf,
    .names = {"sytrf"},
    .arguments = {uplo, size(n), matrix(a), ld(a), pivots, work(scalars), length(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::indefinite, Trait::factors},
    .objection = no_objection,
    .flops = square_flops<1, 0>,
    .cost = Cost{.host_share = 0.2,
                 .host_passes = 20,
                 .device_share = 0.3,
                 .column_seconds = 35e-6,
                 .device_growth = 1.05},
    .accesses = sytrf_accesses,
    .work_space = no_work_space,
    // Factors can be compared only where there is no choice of pivots.
    .trials = by_proportions(Shapes::none(), Fill::dominant),
    .methods = {Method::bunch_kaufman},
};

constexpr Accesses sytrs_accesses(const Call& call) {
  return {triangle(call.n, call), overwritten(input(call.n, call.k))};
}

inline constexpr RoutineSpec sytrs{
    .routine = Routine::sytrs,
    .names = {"sytrs"},
    .arguments = {uplo, size(n), size(k), matrix(a), ld(a), pivots, matrix(b), ld(b), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::indefinite, Trait::solves},
    .objection = no_objection,
    .flops = square_flops<0, 2>,
    .cost =
        Cost{.host_share = 0.15, .host_passes = 20, .device_share = 0.3, .column_seconds = 2e-6},
    .accesses = sytrs_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k", one_column}, Fill::dominant),
    .methods = {Method::ldl},
};

constexpr Accesses sysv_accesses(const Call& call) {
  return {overwritten(triangle(call.n, call)), overwritten(input(call.n, call.k))};
}

inline constexpr RoutineSpec sysv{
    .routine = Routine::sysv,
    .names = {"sysv"},
    .arguments = {uplo, size(n), size(k), matrix(a), ld(a), pivots, matrix(b), ld(b), work(scalars),
                  length(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::indefinite, Trait::factors, Trait::solves},
    .objection = no_objection,
    .flops = square_flops<1, 2>,
    .cost = sytrf.cost,
    .accesses = sysv_accesses,
    .work_space = no_work_space,
    .trials = {{"nk", "k"}, Likeness::system, Fill::random, Fill::random, Comparison::solution},
    .methods = {Method::bunch_kaufman},
};

constexpr WorkSpace sytri_work(const Call& call) { return {2 * Sizes(call).n}; }

inline constexpr RoutineSpec sytri{
    .routine = Routine::sytri,
    .names = {"sytri"},
    .arguments = {uplo, size(n), matrix(a), ld(a), pivots, work(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::indefinite, Trait::inverts},
    .objection = no_objection,
    .flops = square_flops<2, 0>,
    .cost =
        Cost{.host_share = 0.1, .host_passes = 24, .device_share = 0.1, .column_seconds = 1.5e-6},
    .accesses = sytrf_accesses,
    .work_space = sytri_work,
    .trials = sytrf.trials,
    .methods = {Method::ldl},
};

constexpr Accesses solve_symmetric_accesses(const Call& call) {
  const Access sides = input(call.n, call.k);
  return {triangle(call.n, call), sides, overwritten(sides, false)};
}

inline constexpr RoutineSpec solve_symmetric{
    .routine = Routine::solve_symmetric,
    .names = Names("solve_symmetric").traced_as("sysv"),
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::indefinite, Trait::factors, Trait::solves},
    .objection = no_objection,
    .flops = square_flops<1, 2>,
    .cost =
        Cost{.host_share = 0.2, .host_passes = 30, .device_share = 0.35, .column_seconds = 2.4e-6},
    .accesses = solve_symmetric_accesses,
    .work_space = no_work_space,
    .trials = {sysv.trials.shapes, Likeness::system, Fill::random, Fill::random,
               Comparison::outputs},
    .methods = {Method::mirrored_lu},
};

constexpr RoutineSpec hermitian_form(RoutineSpec spec, Routine routine, Names names) {
  spec.routine = routine;
  spec.names = names;
  spec.traits = spec.traits.with(Trait::hermitian);
  if (spec.methods.contains(Method::bunch_kaufman)) {
    spec.methods = {Method::bunch_kaufman_hermitian};
  }
  return spec;
}

inline constexpr RoutineSpec hetrf = hermitian_form(sytrf, Routine::hetrf, {"hetrf"});
inline constexpr RoutineSpec hetrs = hermitian_form(sytrs, Routine::hetrs, {"hetrs"});
inline constexpr RoutineSpec hesv = hermitian_form(sysv, Routine::hesv, {"hesv"});
inline constexpr RoutineSpec hetri = hermitian_form(sytri, Routine::hetri, {"hetri"});
inline constexpr RoutineSpec solve_hermitian = hermitian_form(
    solve_symmetric, Routine::solve_hermitian, Names("solve_hermitian").traced_as("hesv"));

}  // namespace breakeven::specs

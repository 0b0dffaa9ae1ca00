#pragma once

#include "routines/specs/triangular.hpp"

// Cholesky's factorization of a positive definite matrix.
namespace breakeven::specs {

inline constexpr RoutineSpec potrf{
    .routine = Routine::potrf,
    .names = {"potrf"},
    .arguments = {uplo, size(n), matrix(a), ld(a), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::cholesky, Trait::factors},
    .objection = no_objection,
    .flops = square_flops<1, 0>,
    .cost = Cost{.host_share = 1, .host_passes = 13, .device_share = 0.8, .column_seconds = 0.7e-6},
    .accesses = overwrites_triangle,
    .work_space = no_work_space,
    .trials = by_proportions({upper_triangle}, Fill::dominant),
    .methods = {Method::lower, Method::upper, Method::emulated},
};

inline constexpr RoutineSpec potrs{
    .routine = Routine::potrs,
    .names = {"potrs"},
    .arguments = {uplo, size(n), size(k), matrix(a), ld(a), matrix(b), ld(b), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::cholesky, Trait::solves},
    .objection = no_objection,
    .flops = square_flops<0, 2>,
    .cost = Cost{.host_share = 1, .host_passes = 3, .device_share = 0.8, .column_seconds = 0.8e-6},
    .accesses = triangular_solve_accesses,
    .work_space = no_work_space,
    .trials = trtrs.trials,
    .methods = {Method::whole},
};

constexpr Accesses posv_accesses(const Call& call) {
  return {overwritten(triangle(call.n, call)), overwritten(input(call.n, call.k))};
}

inline constexpr RoutineSpec posv{
    .routine = Routine::posv,
    .names = {"posv"},
    .arguments = potrs.arguments,
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::cholesky, Trait::factors, Trait::solves},
    .objection = no_objection,
    .flops = square_flops<1, 2>,
    .cost = potrf.cost,
    .accesses = posv_accesses,
    .work_space = no_work_space,
    .trials = {{"nk", "k", upper_triangle},
               Likeness::system,
               Fill::dominant,
               Fill::random,
               Comparison::outputs},
    .methods = {Method::lower, Method::upper, Method::emulated},
};

inline constexpr RoutineSpec potri{
    .routine = Routine::potri,
    .names = {"potri"},
    .arguments = potrf.arguments,
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::cholesky, Trait::inverts},
    .objection = no_objection,
    .flops = square_flops<2, 0>,
    .cost =
        Cost{.host_share = 0.6, .host_passes = 25, .device_share = 0.3, .column_seconds = 1.2e-6},
    .accesses = overwrites_triangle,
    .work_space = no_work_space,
    .trials = potrf.trials,
    .methods = {Method::whole},
};

constexpr Accesses solve_cholesky_accesses(const Call& call) {
  const Access sides = input(call.n, call.k);
  return {triangle(call.n, call), sides, overwritten(sides, false)};
}

inline constexpr RoutineSpec solve_cholesky{
    .routine = Routine::solve_cholesky,
    .names = Names("solve_cholesky").traced_as("posv"),
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::cholesky, Trait::factors, Trait::solves, Trait::preserves_inputs},
    .objection = no_objection,
    .flops = square_flops<1, 2>,
    .cost = potrf.cost,
    .accesses = solve_cholesky_accesses,
    .work_space = no_work_space,
    .trials = posv.trials,
    .methods = {Method::lower, Method::upper, Method::emulated},
};

}  // namespace breakeven::specs

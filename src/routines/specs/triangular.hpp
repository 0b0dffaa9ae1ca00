#pragma once

#include "routines/specs/products.hpp"

// Routines of a triangular matrix.
namespace breakeven::specs {

constexpr Accesses trmm_accesses(const Call& call) {
  return {side_matrix(call), overwritten(input(call.m, call.n))};
}

inline constexpr RoutineSpec trmm{
    .routine = Routine::trmm,
    .names = {"trmm"},
    .arguments = {side, uplo, trans(a), diag, size(m), size(n), coefficient(alpha), matrix(a),
                  ld(a), matrix(b), ld(b)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::panels,
    .traits = {Trait::sided},
    .objection = no_objection,
    .flops = sided_flops<1>,
    .cost =
        Cost{.host_share = 1, .host_passes = 1.1, .device_share = 0.8, .column_seconds = 0.6e-6},
    .accesses = trmm_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"m", "n"}, Fill::dominant),
    .methods = {Method::tiled},
};

inline constexpr RoutineSpec trsm{
    .routine = Routine::trsm,
    .names = {"trsm"},
    .arguments = trmm.arguments,
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::panels,
    .traits = {Trait::sided},
    .objection = no_objection,
    .flops = sided_flops<1>,
    .cost =
        Cost{.host_share = 1, .host_passes = 1.8, .device_share = 0.8, .column_seconds = 0.6e-6},
    .accesses = trmm_accesses,
    .work_space = no_work_space,
    .trials = trmm.trials,
    .methods = {Method::tiled, Method::emulated},
};

constexpr Accesses triangular_solve_accesses(const Call& call) {
  return {triangle(call.n, call), overwritten(input(call.n, call.k))};
}

constexpr Accesses overwrites_triangle(const Call& call) {
  return {overwritten(triangle(call.n, call))};
}

inline constexpr RoutineSpec trtrs{
    .routine = Routine::trtrs,
    .names = {"trtrs"},
    .arguments = {uplo, trans(a), diag, size(n), size(k), matrix(a), ld(a), matrix(b), ld(b), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::solver,
    .traits = {Trait::solves},
    .objection = no_objection,
    .flops = square_flops<0, 1>,
    .cost = trsm.cost,
    .accesses = triangular_solve_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k", one_column}, Fill::dominant),
    .methods = {Method::substitution},
};

inline constexpr RoutineSpec trtri{
    .routine = Routine::trtri,
    .names = {"trtri"},
    .arguments = {uplo, diag, size(n), matrix(a), ld(a), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::inverts},
    .objection = no_objection,
    .flops = square_flops<1, 0>,
    .cost =
        Cost{.host_share = 0.6, .host_passes = 10, .device_share = 0.25, .column_seconds = 1.2e-6},
    .accesses = overwrites_triangle,
    .work_space = no_work_space,
    .trials = by_proportions({upper_triangle}, Fill::dominant),
    .methods = {Method::triangular_inverse},
};

}  // namespace breakeven::specs

#pragma once

#include "routines/specs/products.hpp"

// Products whose result is one triangle.
namespace breakeven::specs {

template <int Rank>
constexpr Accesses update_accesses(const Call& call) {
  const Access panel = input(call.n, call.k, call.trans_a);
  return {panel, Rank == 2 ? panel : Access{}, accumulator(triangle(call.n, call), call)};
}

template <Transpose Mirror>
constexpr std::string_view mirrors_only_by(const Call& call) {
  return call.trans_a == Transpose::none || call.trans_a == Mirror
             ? ""
             : "a symmetric update takes a transpose, and a Hermitian one an adjoint";
}

inline constexpr RoutineSpec syrk{
    .routine = Routine::syrk,
    .names = {"syrk"},
    .arguments = {uplo, trans(a), size(n), size(k), coefficient(alpha), matrix(a), ld(a),
                  coefficient(beta), matrix(c), ld(c)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::rank_update,
    .traits = Traits::none(),
    .objection = mirrors_only_by<Transpose::transpose>,
    .flops = square_flops<0, 1>,
    .cost = Cost{.host_share = 1, .host_passes = 2, .device_share = 1, .column_seconds = 0},
    .accesses = update_accesses<1>,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k"}, Fill::random),
    .methods = {Method::tiled, Method::emulated},
};

inline constexpr RoutineSpec herk{
    .routine = Routine::herk,
    .names = {"herk"},
    .arguments = {uplo, trans(a), size(n), size(k), real_coefficient(alpha), matrix(a), ld(a),
                  real_coefficient(beta), matrix(c), ld(c)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::rank_update,
    .traits = {Trait::hermitian},
    .objection = mirrors_only_by<Transpose::adjoint>,
    .flops = square_flops<0, 1>,
    .cost = syrk.cost,
    .accesses = update_accesses<1>,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k"}, Fill::random),
    .methods = {Method::tiled, Method::emulated},
};

inline constexpr RoutineSpec syr2k{
    .routine = Routine::syr2k,
    .names = {"syr2k"},
    .arguments = {uplo, trans(a), size(n), size(k), coefficient(alpha), matrix(a), ld(a), matrix(b),
                  ld(b), coefficient(beta), matrix(c), ld(c)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::rank_update,
    .traits = Traits::none(),
    .objection = mirrors_only_by<Transpose::transpose>,
    .flops = square_flops<0, 2>,
    .cost = syrk.cost,
    .accesses = update_accesses<2>,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k"}, Fill::random),
    .methods = {Method::tiled},
};

inline constexpr RoutineSpec her2k{
    .routine = Routine::her2k,
    .names = {"her2k"},
    .arguments = {uplo, trans(a), size(n), size(k), coefficient(alpha), matrix(a), ld(a), matrix(b),
                  ld(b), real_coefficient(beta), matrix(c), ld(c)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::rank_update,
    .traits = {Trait::hermitian},
    .objection = mirrors_only_by<Transpose::adjoint>,
    .flops = square_flops<0, 2>,
    .cost = syrk.cost,
    .accesses = update_accesses<2>,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k"}, Fill::random),
    .methods = {Method::tiled},
};

constexpr Accesses gram_accesses(const Call& call) {
  return {input(call.n, call.k, call.trans_a), input(call.k, 1),
          overwritten(triangle(call.n, call), false)};
}

inline constexpr RoutineSpec gram{
    .routine = Routine::gram,
    .names = {"gram"},
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::rank_update,
    .traits = Traits::none(),
    .objection = no_objection,
    .flops = square_flops<0, 1>,
    .cost = Cost{.host_share = 1, .host_passes = 3, .device_share = 1, .column_seconds = 0},
    .accesses = gram_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"n", "k"}, Fill::random, Fill::real),
    .methods = {Method::tiled},
};

}  // namespace breakeven::specs

#pragma once

#include "routines/spec.hpp"

// Products of general and symmetric matrices.
namespace breakeven::specs {

constexpr double gemm_flops(const Call& call) {
  const Sizes s(call);
  return 2 * s.m * s.n * s.k;
}

/// c, which is read unless beta is zero.
constexpr Access accumulator(Access shape, const Call& call) {
  return overwritten(shape, call.beta != 0.0);
}

constexpr Accesses gemm_accesses(const Call& call) {
  return {input(call.m, call.k, call.trans_a), input(call.k, call.n, call.trans_b),
          accumulator(input(call.m, call.n), call)};
}

inline constexpr RoutineSpec gemm{
    .routine = Routine::gemm,
    .names = {"gemm"},
    .arguments = {trans(a), trans(b), size(m), size(n), size(k), coefficient(alpha), matrix(a),
                  ld(a), matrix(b), ld(b), coefficient(beta), matrix(c), ld(c)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("mnk"),
    .pipeline = Pipeline::product,
    .traits = Traits::none(),
    .objection = no_objection,
    .flops = gemm_flops,
    .cost = Cost{.host_share = 1, .host_passes = 0.7, .device_share = 1, .column_seconds = 0},
    .accesses = gemm_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"m", "n", "k", "mn", "mk", "nk"}, Fill::random),
    .methods = {Method::tiled, Method::emulated},
};

constexpr Accesses gemm_batch_accesses(const Call& call) {
  const auto items = [&](Index elements, const Storage& storage) {
    return input(elements, storage.ld == 0 ? 1 : call.batch);
  };
  return {items(call.m * call.k, call.a), items(call.k * call.n, call.b),
          accumulator(input(call.m * call.n, call.batch), call)};
}

inline constexpr RoutineSpec gemm_batch{
    .routine = Routine::gemm_batch,
    .names = {"gemm_batched"},
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("mnk"),
    .pipeline = Pipeline::batch,
    .traits = Traits::none(),
    .objection = no_objection,
    .flops = batch_flops<gemm_flops>,
    .cost = Cost{.host_share = 0.15, .host_passes = 0.8, .device_share = 0.05, .column_seconds = 0},
    .accesses = gemm_batch_accesses,
    .work_space = no_work_space,
    .trials = by_proportions(Shapes::none(), Fill::random),
    .methods = {Method::batched},
};

template <int Times>
constexpr double sided_flops(const Call& call) {
  const Sizes s(call);
  return Times * s.m * s.n * (call.from == From::left ? s.m : s.n);
}

constexpr Access side_matrix(const Call& call) {
  return triangle(call.from == From::left ? call.m : call.n, call);
}

constexpr Accesses symm_accesses(const Call& call) {
  return {side_matrix(call), input(call.m, call.n), accumulator(input(call.m, call.n), call)};
}

inline constexpr RoutineSpec symm{
    .routine = Routine::symm,
    .names = {"symm"},
    .arguments = {side, uplo, size(m), size(n), coefficient(alpha), matrix(a), ld(a), matrix(b),
                  ld(b), coefficient(beta), matrix(c), ld(c)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::panels,
    .traits = {Trait::sided},
    .objection = no_objection,
    .flops = sided_flops<2>,
    .cost = gemm.cost,
    .accesses = symm_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"m", "n"}, Fill::dominant),
    .methods = {Method::tiled},
};

inline constexpr RoutineSpec hemm{
    .routine = Routine::hemm,
    .names = {"hemm"},
    .arguments = symm.arguments,
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::panels,
    .traits = {Trait::sided, Trait::hermitian},
    .objection = no_objection,
    .flops = sided_flops<2>,
    .cost = gemm.cost,
    .accesses = symm_accesses,
    .work_space = no_work_space,
    .trials = symm.trials,
    .methods = {Method::tiled},
};

}  // namespace breakeven::specs

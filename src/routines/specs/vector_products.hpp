#pragma once

#include "routines/specs/products.hpp"

// Level 2: a matrix and one vector. Each reads its matrix once, so memory sets its time.
namespace breakeven::specs {

constexpr double gemv_flops(const Call& call) { return 2 * Sizes(call).m * Sizes(call).n; }

constexpr Accesses gemv_accesses(const Call& call) {
  const Access shape = input(call.m, call.n, call.trans_a);
  return {input(call.m, call.n), input(shape.cols, 1), accumulator(input(shape.rows, 1), call)};
}

inline constexpr RoutineSpec gemv{
    .routine = Routine::gemv,
    .names = {"gemv"},
    .arguments = {trans(a), size(m), size(n), coefficient(alpha), matrix(a), ld(a), vector(b),
                  increment(b), coefficient(beta), vector(c), increment(c)},
    .exports = Exports::fortran_and_cblas,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::direct,
    .traits = Traits::none(),
    .objection = no_objection,
    .flops = gemv_flops,
    .cost = Cost{.host_share = 1, .host_passes = 0, .device_share = 1, .column_seconds = 0},
    .accesses = gemv_accesses,
    .work_space = no_work_space,
    .trials = by_proportions({"m", "n"}, Fill::random),
    .methods = {Method::direct},
};

template <int Times>
constexpr double square_vector_flops(const Call& call) {
  return Times * Sizes(call).n * Sizes(call).n;
}

constexpr Accesses symv_accesses(const Call& call) {
  return {triangle(call.n, call), input(call.n, 1), accumulator(input(call.n, 1), call)};
}

constexpr RoutineSpec mirrored_vector_product(Routine routine, Names names, Trait types) {
  return {
      .routine = routine,
      .names = names,
      .arguments = {uplo, size(n), coefficient(alpha), matrix(a), ld(a), vector(b), increment(b),
                    coefficient(beta), vector(c), increment(c)},
      .exports = Exports::fortran_and_cblas,
      .sizes = std::string_view("n"),
      .pipeline = Pipeline::direct,
      .traits = {types},
      .objection = no_objection,
      .flops = square_vector_flops<2>,
      .cost = gemv.cost,
      .accesses = symv_accesses,
      .work_space = no_work_space,
      .trials = by_proportions(Shapes::none(), Fill::dominant),
      .methods = {Method::direct},
  };
}

inline constexpr RoutineSpec symv = mirrored_vector_product(Routine::symv, {"symv"}, Trait::real);
inline constexpr RoutineSpec hemv =
    mirrored_vector_product(Routine::hemv, {"hemv"}, Trait::hermitian);

constexpr Accesses trmv_accesses(const Call& call) {
  return {triangle(call.n, call), overwritten(input(call.n, 1))};
}

constexpr RoutineSpec triangular_vector_product(Routine routine, Names names, Costs cost) {
  return {
      .routine = routine,
      .names = names,
      .arguments = {uplo, trans(a), diag, size(n), matrix(a), ld(a), vector(b), increment(b)},
      .exports = Exports::fortran_and_cblas,
      .sizes = std::string_view("n"),
      .pipeline = Pipeline::direct,
      .traits = Traits::none(),
      .objection = no_objection,
      .flops = square_vector_flops<1>,
      .cost = cost,
      .accesses = trmv_accesses,
      .work_space = no_work_space,
      .trials = symv.trials,
      .methods = {Method::direct},
  };
}

inline constexpr RoutineSpec trmv = triangular_vector_product(Routine::trmv, {"trmv"}, gemv.cost);
inline constexpr RoutineSpec trsv = triangular_vector_product(
    Routine::trsv, {"trsv"},
    Cost{.host_share = 1, .host_passes = 1, .device_share = 1, .column_seconds = 0.1e-6});

constexpr Accesses norms_accesses(const Call& call) {
  return {input(call.m, call.n), {}, output(input(call.m, call.n, call.trans_a).cols, 1)};
}

inline constexpr RoutineSpec norms{
    .routine = Routine::norms,
    .names = {"norms"},
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::direct,
    .traits = Traits::none(),
    .objection = no_objection,
    .flops = gemv_flops,
    .cost = gemv.cost,
    .accesses = norms_accesses,
    .work_space = no_work_space,
    .trials = gemv.trials,
    .methods = {Method::direct},
};

}  // namespace breakeven::specs

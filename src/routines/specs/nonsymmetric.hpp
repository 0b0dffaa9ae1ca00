#pragma once

#include "routines/spec.hpp"

// Eigenvalues of a general matrix. In a real type, a conjugate pair's vector is two columns: its
// real part and then its imaginary part.
namespace breakeven::specs {

constexpr double geev_flops(const Call& call) {
  return call.vectors == no_vectors ? square_flops<30, 0>(call) : square_flops<78, 0>(call);
}

constexpr Accesses geev_accesses(const Call& call) {
  const auto vectors = [&](Vectors wanted) {
    return output(call.n, wanted == Vectors::none ? 0 : call.n);
  };
  return {.a = input(call.n, call.n),
          .b = vectors(call.vectors.left),
          .c = vectors(call.vectors.right),
          .values = output(call.n, 1),
          .extra = output(call.n, is_complex(call.scalar) ? 0 : 1)};
}

constexpr WorkSpace geev_work(const Call& call) {
  const double order = Sizes(call).n;
  return {(is_complex(call.scalar) ? 2 : call.vectors == no_vectors ? 3 : 4) * order, 2 * order};
}

inline constexpr RoutineSpec geev{
    .routine = Routine::geev,
    .names = {"geev"},
    .arguments = {jobvl, jobvr, size(n), matrix(a), ld(a), vector(values), vector(extra), matrix(b),
                  ld(b), matrix(c), ld(c), work(scalars), length(scalars), work(reals), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::nonsymmetric, Trait::spectral, Trait::destroys_input},
    .objection = no_objection,
    .flops = geev_flops,
    .cost = {Cost{.host_share = 0.12,
                  .host_passes = 400,
                  .device_share = 0.04,
                  .column_seconds = 180e-6,
                  .host_growth = 2.2,
                  .device_growth = 1.2},
             Cost{.host_share = 0.06,
                  .host_passes = 500,
                  .device_share = 0.016,
                  .column_seconds = 180e-6,
                  .host_growth = 2.2,
                  .device_growth = 1.2}},
    .accesses = geev_accesses,
    .work_space = geev_work,
    .trials = {Shapes::none(), Likeness::proportions, Fill::random, Fill::random,
               Comparison::unordered_values},
    .methods = {Method::hessenberg},
};

/// With vectors, it leaves a Schur form in a.
constexpr Accesses geevx_accesses(const Call& call) {
  Accesses access = geev_accesses(call);
  access.a.written = call.vectors != no_vectors;
  return access;
}

constexpr WorkSpace geevx_work(const Call& call) {
  const double order = Sizes(call).n;
  return {(is_complex(call.scalar) || call.vectors == no_vectors ? 2 : 3) * order, 2 * order};
}

inline constexpr RoutineSpec geevx{
    .routine = Routine::geevx,
    .names = {"geevx"},
    .arguments = {balanc,
                  jobvl,
                  jobvr,
                  sense,
                  size(n),
                  matrix(a),
                  ld(a),
                  vector(values),
                  vector(extra),
                  matrix(b),
                  ld(b),
                  matrix(c),
                  ld(c),
                  ilo,
                  ihi,
                  scales,
                  abnrm,
                  rconde,
                  rcondv,
                  work(scalars),
                  length(scalars),
                  work(integers_if_real),
                  work(reals),
                  info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = geev.traits,
    .objection = no_objection,
    .flops = geev_flops,
    .cost = geev.cost,
    .accesses = geevx_accesses,
    .work_space = geevx_work,
    .trials = geev.trials,
    .methods = {Method::hessenberg},
};

}  // namespace breakeven::specs

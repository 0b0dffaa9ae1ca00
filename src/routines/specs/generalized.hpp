#pragma once

#include "routines/specs/eigen.hpp"

// Eigenvalues of a symmetric or Hermitian a and a positive definite b.
namespace breakeven::specs {

constexpr std::string_view form_objection(const Call& call) {
  return 1 <= call.eigen.form && call.eigen.form <= 3 ? "" : "the form must be 1, 2 or 3";
}

/// LAPACK leaves b's Cholesky factor in it.
template <Accesses (&Standard)(const Call&)>
constexpr Accesses generalized_accesses(const Call& call) {
  Accesses access = Standard(call);
  access.b = triangle(call.n, call);
  access.b.written = call.inputs != Inputs::kept;
  return access;
}

inline constexpr RoutineSpec sygvd{
    .routine = Routine::sygvd,
    .names = {"sygvd", "hegvd"},
    .arguments = {itype, jobz, uplo, size(n), matrix(a), ld(a), matrix(b), ld(b), vector(values),
                  work(scalars), length(scalars), work(reals), length(reals), work(integers),
                  length(integers), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::eigenvalues, Trait::spectral, Trait::destroys_input,
               Trait::vectors_replace_input, Trait::divides_and_conquers},
    .objection = form_objection,
    .flops = eigen_flops<21, 8>,
    .cost =
        {Cost{.host_share = 0.35, .host_passes = 90, .device_share = 0.3, .column_seconds = 16e-6},
         Cost{.host_share = 0.25,
              .host_passes = 110,
              .device_share = 0.25,
              .column_seconds = 11e-6}},
    .accesses = generalized_accesses<eigen_accesses>,
    .work_space = syevd_work,
    .trials = {Shapes::none(), Likeness::proportions, Fill::random, Fill::dominant,
               Comparison::values},
    .methods = {Method::divide_and_conquer},
};

inline constexpr RoutineSpec sygv{
    .routine = Routine::sygv,
    .names = {"sygv", "hegv"},
    .arguments = {itype, jobz, uplo, size(n), matrix(a), ld(a), matrix(b), ld(b), vector(values),
                  work(scalars), length(scalars), work(reals), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = syev.traits,
    .objection = form_objection,
    .flops = eigen_flops<34, 8>,
    .cost =
        {Cost{.host_share = 0.02, .host_passes = 105, .device_share = 0.6, .column_seconds = 15e-6},
         sygvd.cost.values_only},
    .accesses = generalized_accesses<eigen_accesses>,
    .work_space = syev_work,
    .trials = sygvd.trials,
    .methods = {Method::divide_and_conquer},
};

inline std::string_view sygvx_objection(const Call& call) {
  const std::string_view objection = form_objection(call);
  return objection.empty() ? syevr_objection(call) : objection;
}

constexpr double sygvx_flops(const Call& call) {
  return call.vectors == no_vectors ? square_flops<8, 0>(call) : square_flops<8, 3>(call);
}

inline constexpr RoutineSpec sygvx{
    .routine = Routine::sygvx,
    .names = {"sygvx", "hegvx"},
    .arguments = {itype,
                  jobz,
                  range,
                  uplo,
                  size(n),
                  matrix(a),
                  ld(a),
                  matrix(b),
                  ld(b),
                  value_bound(first),
                  value_bound(second),
                  index_bound(first),
                  index_bound(second),
                  abstol,
                  count,
                  vector(values),
                  matrix(c),
                  ld(c),
                  work(scalars),
                  length(scalars),
                  work(reals),
                  work(integers),
                  ifail,
                  info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::decomposition,
    .traits = syevx.traits,
    .objection = sygvx_objection,
    .flops = sygvx_flops,
    .cost =
        {Cost{.host_share = 0.25, .host_passes = 120, .device_share = 0.3, .column_seconds = 16e-6},
         sygvd.cost.values_only},
    .accesses = generalized_accesses<syevr_accesses>,
    .work_space = syevx_work,
    .trials = {{"n"}, Likeness::proportions, Fill::random, Fill::dominant, Comparison::values},
    .methods = {Method::divide_and_conquer},
};

constexpr Accesses sygst_accesses(const Call& call) {
  return {overwritten(triangle(call.n, call)), triangle(call.n, call)};
}

inline constexpr RoutineSpec sygst{
    .routine = Routine::sygst,
    .names = {"sygst", "hegst"},
    .arguments = {itype, uplo, size(n), matrix(a), ld(a), matrix(b), ld(b), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = Traits::none(),
    .objection = form_objection,
    .flops = square_flops<3, 0>,
    .cost =
        Cost{.host_share = 0.6, .host_passes = 11, .device_share = 0.7, .column_seconds = 1.5e-6},
    .accesses = sygst_accesses,
    .work_space = no_work_space,
    .trials = by_proportions(Shapes::none(), Fill::dominant, Fill::dominant),
    .methods = {Method::standard_form},
};

}  // namespace breakeven::specs

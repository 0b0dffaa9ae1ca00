#pragma once

#include "routines/spec.hpp"

#include <cmath>

// Eigenvalues of symmetric and Hermitian matrices.
namespace breakeven::specs {

/// In thirds of n³.
template <int WithVectors, int Without>
constexpr double eigen_flops(const Call& call) {
  return call.vectors == no_vectors ? square_flops<Without, 0>(call)
                                    : square_flops<WithVectors, 0>(call);
}

constexpr Accesses eigen_accesses(const Call& call) {
  return {.a = triangle(call.n, call),
          .c = output(call.n, call.vectors == no_vectors ? 0 : call.n),
          .values = real_output(call.n)};
}

constexpr WorkSpace syev_work(const Call& call) {
  const double order = Sizes(call).n;
  return {(is_complex(call.scalar) ? 2 : 3) * order - 1, 3 * order - 2};
}

inline constexpr RoutineSpec syev{
    .routine = Routine::syev,
    .names = {"syev", "heev"},
    .arguments = {jobz, uplo, size(n), matrix(a), ld(a), vector(values), work(scalars),
                  length(scalars), work(reals), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::eigenvalues, Trait::spectral, Trait::destroys_input,
               Trait::vectors_replace_input},
    .objection = no_objection,
    .flops = eigen_flops<27, 4>,
    .cost =
        {Cost{.host_share = 0.02, .host_passes = 130, .device_share = 0.6, .column_seconds = 13e-6},
         Cost{
             .host_share = 0.15, .host_passes = 130, .device_share = 0.15, .column_seconds = 9e-6}},
    .accesses = eigen_accesses,
    .work_space = syev_work,
    .trials = {Shapes::none(), Likeness::proportions, Fill::random, Fill::random,
               Comparison::values},
    .methods = {Method::divide_and_conquer},
};

constexpr WorkSpace syevd_work(const Call& call) {
  const double order = Sizes(call).n;
  const bool complex = is_complex(call.scalar);
  if (call.vectors == no_vectors) {
    return {(complex ? 1 : 2) * order + 1, order};
  }
  return {complex ? order * (order + 2) : 1 + order * (2 * order + 6), 1 + order * (2 * order + 5),
          3 + 5 * order};
}

inline constexpr RoutineSpec syevd{
    .routine = Routine::syevd,
    .names = {"syevd", "heevd"},
    .arguments = {jobz, uplo, size(n), matrix(a), ld(a), vector(values), work(scalars),
                  length(scalars), work(reals), length(reals), work(integers), length(integers),
                  info},
    .exports = Exports::fortran,
    .sizes = std::string_view("n"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::eigenvalues, Trait::spectral, Trait::destroys_input,
               Trait::vectors_replace_input, Trait::divides_and_conquers},
    .objection = no_objection,
    .flops = eigen_flops<14, 4>,
    .cost =
        {Cost{.host_share = 0.3, .host_passes = 95, .device_share = 0.25, .column_seconds = 12e-6},
         syev.cost.values_only},
    .accesses = eigen_accesses,
    .work_space = syevd_work,
    .trials = syev.trials,
    .methods = {Method::divide_and_conquer},
};

inline std::string_view syevr_objection(const Call& call) {
  const auto& [kind, begin, end, above, up_to] = call.eigen.spectrum;
  if (kind == Spectrum::Kind::indices && !(0 <= begin && begin < end && end <= call.n)) {
    return "the indices must be in order, and within the spectrum";
  }
  if (kind == Spectrum::Kind::interval && !std::isless(above, up_to)) {
    return "the interval is empty";
  }
  return call.k <= call.n ? "" : "k must not exceed the order of the square matrix";
}

constexpr double syevr_flops(const Call& call) {
  return call.vectors == no_vectors ? square_flops<4, 0>(call) : square_flops<4, 2>(call);
}

constexpr Accesses syevr_accesses(const Call& call) {
  Accesses access = eigen_accesses(call);
  access.c = access.c.used() ? output(call.n, call.k) : access.c;
  return access;
}

constexpr WorkSpace syevr_work(const Call& call) {
  const double order = Sizes(call).n;
  return {(is_complex(call.scalar) ? 2 : 26) * order, 24 * order, 10 * order};
}

inline constexpr RoutineSpec syevr{
    .routine = Routine::syevr,
    .names = {"syevr", "heevr"},
    .arguments = {jobz,
                  range,
                  uplo,
                  size(n),
                  matrix(a),
                  ld(a),
                  value_bound(first),
                  value_bound(second),
                  index_bound(first),
                  index_bound(second),
                  abstol,
                  count,
                  vector(values),
                  matrix(c),
                  ld(c),
                  isuppz,
                  work(scalars),
                  length(scalars),
                  work(reals),
                  length(reals),
                  work(integers),
                  length(integers),
                  info},
    .exports = Exports::fortran,
    .sizes = std::string_view("nk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::eigenvalues, Trait::spectral, Trait::destroys_input, Trait::selects_values},
    .objection = syevr_objection,
    .flops = syevr_flops,
    .cost =
        {Cost{.host_share = 0.15, .host_passes = 110, .device_share = 0.2, .column_seconds = 12e-6},
         syev.cost.values_only},
    .accesses = syevr_accesses,
    .work_space = syevr_work,
    .trials = {{"n"}, Likeness::proportions, Fill::random, Fill::random, Comparison::values},
    .methods = {Method::divide_and_conquer},
};

constexpr WorkSpace syevx_work(const Call& call) {
  const double order = Sizes(call).n;
  return {(is_complex(call.scalar) ? 2 : 8) * order, 7 * order, 5 * order};
}

inline constexpr RoutineSpec syevx{
    .routine = Routine::syevx,
    .names = {"syevx", "heevx"},
    .arguments = {jobz,
                  range,
                  uplo,
                  size(n),
                  matrix(a),
                  ld(a),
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
    .traits = syevr.traits,
    .objection = syevr_objection,
    .flops = syevr_flops,
    .cost = syevr.cost,
    .accesses = syevr_accesses,
    .work_space = syevx_work,
    .trials = syevr.trials,
    .methods = {Method::divide_and_conquer},
};

}  // namespace breakeven::specs

#pragma once

#include "routines/specs/qr.hpp"

#include <cmath>

// The singular value decomposition, and least squares by it.
namespace breakeven::specs {

constexpr double svd_flops(const Call& call) {
  const Sizes s(call);
  if (call.vectors == no_vectors) {
    return 2 * s.least * s.least * (s.most + s.least);
  }
  const Index longer = call.m < call.n ? vector_count(call, call.vectors.right, call.n)
                                       : vector_count(call, call.vectors.left, call.m);
  return s.least *
         (2 * s.most * (s.least + 2 * static_cast<double>(longer)) + 20 * s.least * s.least);
}

constexpr Accesses svd_accesses(const Call& call) {
  return {.a = input(call.m, call.n),
          .b = output(call.m, vector_count(call, call.vectors.left, call.m)),
          .c = output(vector_count(call, call.vectors.right, call.n), call.n),
          .values = real_output(std::min(call.m, call.n))};
}

constexpr WorkSpace gesdd_work(const Call& call) {
  const double p = Sizes(call).least;
  const double q = Sizes(call).most;
  const bool complex = is_complex(call.scalar);
  if (call.vectors == no_vectors) {
    return {complex ? 2 * p + q : 3 * p + std::max(q, 7 * p), 7 * p, 8 * p};
  }
  const double rwork = p * std::max(5 * p + 5, 2 * q + 2 * p + 1);
  if (call.a.data != nullptr && (call.b.data == call.a.data || call.c.data == call.a.data)) {
    return {complex ? 2 * p * (p + 1) + q : 3 * p + std::max(q, p * (5 * p + 4)), rwork, 8 * p};
  }
  const double last = call.vectors.left == Vectors::full ? q : p;
  return {last + (complex ? p * (p + 2) : p * (4 * p + 6)), rwork, 8 * p};
}

inline constexpr RoutineSpec gesdd{
    .routine = Routine::gesdd,
    .names = {"gesdd"},
    .arguments = {job(both), size(m), size(n), matrix(a), ld(a), vector(values), matrix(b), ld(b),
                  matrix(c), ld(c), work(scalars), length(scalars), work(reals), work(integers),
                  info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::singular_values, Trait::spectral, Trait::destroys_input},
    .objection = no_objection,
    .flops = svd_flops,
    .cost =
        {Cost{.host_share = 0.35, .host_passes = 85, .device_share = 0.4, .column_seconds = 40e-6},
         Cost{.host_share = 0.15,
              .host_passes = 120,
              .device_share = 0.15,
              .column_seconds = 38e-6}},
    .accesses = svd_accesses,
    .work_space = gesdd_work,
    .trials = {{"m", very_tall, "n"},
               Likeness::rectangle,
               Fill::shifted,
               Fill::random,
               Comparison::values},
    .methods = {Method::polar, Method::gesvd},
};

constexpr WorkSpace gesvd_work(const Call& call) {
  const double p = Sizes(call).least;
  const double q = Sizes(call).most;
  return {is_complex(call.scalar) ? 2 * p + q : std::max(3 * p + q, 5 * p), 5 * p};
}

inline constexpr RoutineSpec gesvd{
    .routine = Routine::gesvd,
    .names = {"gesvd"},
    .arguments = {job(first), job(second), size(m), size(n), matrix(a), ld(a), vector(values),
                  matrix(b), ld(b), matrix(c), ld(c), work(scalars), length(scalars), work(reals),
                  info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::singular_values, Trait::spectral, Trait::destroys_input},
    .objection = no_objection,
    .flops = svd_flops,
    .cost =
        {Cost{.host_share = 0.03, .host_passes = 100, .device_share = 0.4, .column_seconds = 40e-6},
         gesdd.cost.values_only},
    .accesses = svd_accesses,
    .work_space = gesvd_work,
    .trials = gesdd.trials,
    .methods = {Method::polar, Method::gesvd},
};

inline std::string_view gelsd_objection(const Call& call) {
  return std::isnan(call.fit.cutoff) ? "the cutoff is not a number" : "";
}

constexpr double gelsd_flops(const Call& call) {
  const Sizes s(call);
  return s.least * (2 * s.most * (s.least + 2 * s.k) + s.least * (11 * s.least + 4 * s.k));
}

constexpr Accesses gelsd_accesses(const Call& call) {
  return {.a = input(call.m, call.n),
          .b = sides_of_fit(call),
          .values = real_output(std::min(call.m, call.n))};
}

constexpr WorkSpace gelsd_work(const Call& /*call*/) { return {.is_known = false}; }

inline constexpr RoutineSpec gelsd{
    .routine = Routine::gelsd,
    .names = {"gelsd"},
    .arguments = {size(m), size(n), size(k), matrix(a), ld(a), matrix(b), ld(b), vector(values),
                  rcond, count, work(scalars), length(scalars), work(reals), work(integers), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mnk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::least_squares, Trait::singular_values, Trait::destroys_input},
    .objection = gelsd_objection,
    .flops = gelsd_flops,
    .cost =
        Cost{.host_share = 0.2, .host_passes = 200, .device_share = 0.2, .column_seconds = 38e-6},
    .accesses = gelsd_accesses,
    .work_space = gelsd_work,
    .trials = {{"m", very_tall, "n"},
               Likeness::rectangle,
               Fill::shifted,
               Fill::random,
               Comparison::solution},
    .methods = {Method::polar, Method::gesvd},
};

}  // namespace breakeven::specs

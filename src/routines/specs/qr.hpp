#pragma once

#include "routines/spec.hpp"

// QR, and least squares by it.
namespace breakeven::specs {

constexpr double geqrf_flops(const Call& call) {
  const Sizes s(call);
  return 2 * s.least * s.least * (s.most - s.least / 3);
}

constexpr Accesses geqrf_accesses(const Call& call) {
  return {.a = overwritten(input(call.m, call.n)), .tau = output(std::min(call.m, call.n), 1)};
}

inline constexpr RoutineSpec geqrf{
    .routine = Routine::geqrf,
    .names = {"geqrf"},
    .arguments = {size(m), size(n), matrix(a), ld(a), vector(tau), work(scalars), length(scalars),
                  info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = Traits::none(),
    .objection = no_objection,
    .flops = geqrf_flops,
    .cost =
        Cost{.host_share = 0.6, .host_passes = 26, .device_share = 0.5, .column_seconds = 4.5e-6},
    .accesses = geqrf_accesses,
    .work_space = column_of_work,
    .trials = {{"m", very_tall, "n"},
               Likeness::rectangle,
               Fill::random,
               Fill::random,
               Comparison::outputs},
    .methods = {Method::reflectors},
};

constexpr double forming_flops(double rows, double cols, double reflectors) {
  return reflectors *
         (4 * rows * cols - 2 * (rows + cols) * reflectors + 4 * reflectors * reflectors / 3);
}

constexpr double orgqr_flops(const Call& call) {
  const Sizes s(call);
  return forming_flops(s.m, s.n, s.k);
}

constexpr std::string_view orgqr_objection(const Call& call) {
  return call.k <= call.n && call.n <= call.m ? "" : "the sizes must be in the order k <= n <= m";
}

constexpr Accesses orgqr_accesses(const Call& call) {
  return {.a = overwritten(input(call.m, call.n)), .tau = input(call.k, 1)};
}

inline constexpr RoutineSpec orgqr{
    .routine = Routine::orgqr,
    .names = {"orgqr", "ungqr"},
    .arguments = {size(m), size(n), size(k), matrix(a), ld(a), vector(tau), work(scalars),
                  length(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mnk"),
    .pipeline = Pipeline::decomposition,
    .traits = Traits::none(),
    .objection = orgqr_objection,
    .flops = orgqr_flops,
    .cost =
        Cost{.host_share = 0.6, .host_passes = 26, .device_share = 0.7, .column_seconds = 1.6e-6},
    .accesses = orgqr_accesses,
    .work_space = column_of_work,
    .trials =
        {{"m", very_tall}, Likeness::rectangle, Fill::random, Fill::random, Comparison::outputs},
    .methods = {Method::form_q},
};

constexpr Index order_of_q(const Call& call) { return call.from == From::left ? call.m : call.n; }

constexpr WorkSpace ormqr_work(const Call& call) {
  return {call.from == From::left ? Sizes(call).n : Sizes(call).m};
}

constexpr double ormqr_flops(const Call& call) {
  const Sizes s(call);
  return 2 * s.k * (2 * s.m * s.n - s.k * (call.from == From::left ? s.n : s.m));
}

constexpr std::string_view ormqr_objection(const Call& call) {
  return call.k <= order_of_q(call) ? "" : "k must not exceed the order of the square matrix";
}

constexpr Accesses ormqr_accesses(const Call& call) {
  return {.a = input(order_of_q(call), call.k),
          .c = overwritten(input(call.m, call.n)),
          .tau = input(call.k, 1)};
}

inline constexpr RoutineSpec ormqr{
    .routine = Routine::ormqr,
    .names = {"ormqr", "unmqr"},
    .arguments = {side, adjoint(a), size(m), size(n), size(k), matrix(a), ld(a), vector(tau),
                  matrix(c), ld(c), work(scalars), length(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mnk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::sided},
    .objection = ormqr_objection,
    .flops = ormqr_flops,
    .cost = Cost{.host_share = 0.6, .host_passes = 12, .device_share = 0.7, .column_seconds = 2e-6},
    .accesses = ormqr_accesses,
    .work_space = ormqr_work,
    .trials = by_proportions({"n", "m", "mn", "mk"}, Fill::random),
    .methods = {Method::apply_q},
};

/// How many columns are wanted of an orthogonal factor of this order, for an m x n matrix.
constexpr Index vector_count(const Call& call, Vectors vectors, Index order) {
  return vectors == Vectors::none ? 0 : vectors == Vectors::full ? order : std::min(call.m, call.n);
}

constexpr double qr_flops(const Call& call) {
  const Sizes s(call);
  const auto cols = static_cast<double>(vector_count(call, call.vectors.left, call.m));
  return geqrf_flops(call) + forming_flops(s.m, cols, std::min(s.least, cols));
}

constexpr Accesses qr_accesses(const Call& call) {
  const Index rows = call.vectors.left == Vectors::full ? call.m : std::min(call.m, call.n);
  return {input(call.m, call.n), output(call.m, vector_count(call, call.vectors.left, call.m)),
          output(rows, call.n)};
}

inline constexpr RoutineSpec qr{
    .routine = Routine::qr,
    .names = {"qr"},
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::explicit_factors},
    .objection = no_objection,
    .flops = qr_flops,
    .cost = Cost{.host_share = 0.6, .host_passes = 17, .device_share = 0.6, .column_seconds = 7e-6},
    .accesses = qr_accesses,
    .work_space = column_of_work,
    .trials = geqrf.trials,
    .methods = {Method::explicit_qr},
};

constexpr double gels_flops(const Call& call) {
  const Sizes s(call);
  return geqrf_flops(call) + s.k * s.least * (4 * s.most - s.least);
}

/// b has room for the right-hand sides and for the solutions.
constexpr Access sides_of_fit(const Call& call) {
  return overwritten(input(std::max(call.m, call.n), call.k));
}

constexpr Accesses gels_accesses(const Call& call) {
  const Access given = input(call.m, call.n);
  return {call.inputs == Inputs::kept ? given : overwritten(given), sides_of_fit(call)};
}

constexpr WorkSpace gels_work(const Call& call) {
  const Sizes s(call);
  return {s.least + std::max(s.least, s.k)};
}

inline constexpr RoutineSpec gels{
    .routine = Routine::gels,
    .names = {"gels"},
    .arguments = {adjoint(a), size(m), size(n), size(k), matrix(a), ld(a), matrix(b), ld(b),
                  work(scalars), length(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mnk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::least_squares, Trait::destroys_input},
    .objection = no_objection,
    .flops = gels_flops,
    .cost =
        Cost{.host_share = 0.6, .host_passes = 45, .device_share = 0.6, .column_seconds = 10e-6},
    .accesses = gels_accesses,
    .work_space = gels_work,
    .trials = {{"m", very_tall, "n"},
               Likeness::rectangle,
               Fill::random,
               Fill::random,
               Comparison::solution},
    .methods = {Method::qr_solve},
};

}  // namespace breakeven::specs

#pragma once

#include "routines/specs/qr.hpp"

// QR with its reflectors in blocks, and with its columns pivoted.
namespace breakeven::specs {

constexpr Index block_of(const Call& call) {
  constexpr Index usual = 32;
  return call.block > 0 ? call.block : std::min({usual, call.m, call.n});
}

constexpr std::string_view geqrt_objection(const Call& call) {
  return call.block <= std::min(call.m, call.n) ? "" : "a block must not exceed the matrix";
}

/// Only the upper triangle of each block of c is written.
constexpr Accesses geqrt_accesses(const Call& call) {
  return {.a = overwritten(input(call.m, call.n)),
          .c = output(block_of(call), std::min(call.m, call.n))};
}

constexpr WorkSpace geqrt_work(const Call& call) {
  return {static_cast<double>(block_of(call)) * Sizes(call).n};
}

inline constexpr RoutineSpec geqrt{
    .routine = Routine::geqrt,
    .names = {"geqrt"},
    .arguments = {size(m), size(n), nb, matrix(a), ld(a), matrix(c), ld(c), work(scalars), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = Traits::none(),
    .objection = geqrt_objection,
    .flops = geqrf_flops,
    .cost = Cost{.host_share = 0.6, .host_passes = 21, .device_share = 0.6, .column_seconds = 7e-6},
    .accesses = geqrt_accesses,
    .work_space = geqrt_work,
    .trials = geqrf.trials,
    .methods = {Method::block_reflectors},
};

constexpr WorkSpace geqp3_work(const Call& call) {
  const double cols = Sizes(call).n;
  return {(is_complex(call.scalar) ? 1 : 3) * cols + 1, 2 * cols};
}

/// A column whose pivot is not zero on entry comes before the others, whatever its length.
inline constexpr RoutineSpec geqp3{
    .routine = Routine::geqp3,
    .names = {"geqp3"},
    .arguments = {size(m), size(n), matrix(a), ld(a), pivots, vector(tau), work(scalars),
                  length(scalars), work(reals), info},
    .exports = Exports::fortran,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::pivots_columns},
    .objection = no_objection,
    .flops = geqrf_flops,
    .cost =
        Cost{.host_share = 0.15, .host_passes = 35, .device_share = 0.3, .column_seconds = 10e-6},
    .accesses = geqrf_accesses,
    .work_space = geqp3_work,
    .trials = geqrf.trials,
    .methods = {Method::two_pass_qr},
};

inline constexpr RoutineSpec pivoted_qr{
    .routine = Routine::pivoted_qr,
    .names = {"pivoted_qr"},
    .arguments = ArgumentList::none(),
    .exports = Exports::none,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::explicit_factors, Trait::pivots_columns},
    .objection = no_objection,
    .flops = qr_flops,
    .cost =
        Cost{.host_share = 0.25, .host_passes = 20, .device_share = 0.3, .column_seconds = 12e-6},
    .accesses = qr_accesses,
    .work_space = geqp3_work,
    .trials = geqrf.trials,
    .methods = {Method::two_pass_qr},
};

}  // namespace breakeven::specs

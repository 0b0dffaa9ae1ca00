#pragma once

#include "routines/specs/qr.hpp"

// The routines behind R's qr, lm and glm. They move a column that depends on those before it to the
// end, and otherwise do not pivot. src/dropin/linpack_symbols.cpp exports them.
namespace breakeven::specs {

constexpr std::string_view linpack_objection(const Call& call) {
  return call.n <= call.m ? "" : "the columns of a wide matrix are dependent";
}

constexpr WorkSpace linpack_work(const Call& call) { return {2 * Sizes(call).n}; }

inline constexpr RoutineSpec qrdc2{
    .routine = Routine::qrdc2,
    .names = {"qrdc2"},
    .arguments = {matrix(a), ld(a), size(m), size(n), rcond, count, vector(tau), pivots,
                  work(scalars)},
    .exports = Exports::none,
    .sizes = std::string_view("mn"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::linpack, Trait::pivots_columns},
    .objection = linpack_objection,
    .flops = geqrf_flops,
    .cost =
        Cost{.host_share = 0.02, .host_passes = 35, .device_share = 0.3, .column_seconds = 10e-6},
    .accesses = geqrf_accesses,
    .work_space = linpack_work,
    .trials =
        {{"m", very_tall}, Likeness::rectangle, Fill::random, Fill::random, Comparison::outputs},
    .methods = {Method::linpack_qr},
};

/// b has the responses. The coefficients go to c, Qᵀ b to `values` and the residuals to `extra`.
constexpr Accesses qrls_accesses(const Call& call) {
  Accesses access = geqrf_accesses(call);
  access.b = input(call.m, call.k);
  access.c = output(call.n, call.k);
  access.values = access.extra = output(call.m, call.k);
  return access;
}

inline constexpr RoutineSpec qrls{
    .routine = Routine::qrls,
    .names = {"qrls"},
    .arguments = {matrix(a), size(m), size(n), matrix(b), size(k), rcond, matrix(c), matrix(extra),
                  matrix(values), count, pivots, vector(tau), work(scalars)},
    .exports = Exports::none,
    .sizes = std::string_view("mnk"),
    .pipeline = Pipeline::decomposition,
    .traits = {Trait::linpack, Trait::pivots_columns, Trait::least_squares},
    .objection = linpack_objection,
    .flops = gels_flops,
    .cost = qrdc2.cost,
    .accesses = qrls_accesses,
    .work_space = linpack_work,
    .trials = qrdc2.trials,
    .methods = {Method::linpack_qr},
};

}  // namespace breakeven::specs

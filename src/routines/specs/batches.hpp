#pragma once

#include "routines/specs/eigen.hpp"

// Batches of factorizations, laid out as routines/batch.hpp says.
namespace breakeven::specs {

constexpr RoutineSpec batch_of_factorizations(Routine routine, std::string_view name,
                                              std::string_view sizes, Traits traits,
                                              double (&flops)(const Call&), double host_passes,
                                              Accesses (&accesses)(const Call&), Trials trials) {
  return {.routine = routine,
          .names = {name},
          .arguments = ArgumentList::none(),
          .exports = Exports::none,
          .sizes = sizes,
          .pipeline = Pipeline::batch,
          .traits = traits,
          .objection = no_objection,
          .flops = flops,
          .cost = Cost{.host_share = 0.25,
                       .host_passes = host_passes,
                       .device_share = 0.05,
                       .column_seconds = 0},
          .accesses = accesses,
          .work_space = no_work_space,
          .trials = trials,
          .methods = {Method::batched}};
}

constexpr Accesses solve_batch_accesses(const Call& call) {
  const Access sides = input(call.n * call.k, call.batch);
  return {input(call.n * call.n, call.batch), sides, overwritten(sides, false)};
}

constexpr Accesses square_for_each_item(const Call& call) {
  const Access squares = input(call.n * call.n, call.batch);
  return {.a = squares, .c = overwritten(squares, false)};
}

constexpr Accesses syevd_batch_accesses(const Call& call) {
  Accesses access = square_for_each_item(call);
  access.c = call.vectors == no_vectors ? Access{} : access.c;
  access.values = real_output(call.n);
  access.values.cols = call.batch;
  return access;
}

inline constexpr RoutineSpec solve_batch =
    batch_of_factorizations(Routine::solve_batch, "solve_batched", "nk", {Trait::factors_items},
                            batch_flops<square_flops<2, 2>>, 1.5, solve_batch_accesses,
                            by_proportions(Shapes::none(), Fill::pivoting_items));

inline constexpr RoutineSpec invert_batch = batch_of_factorizations(
    Routine::invert_batch, "invert_batched", "n", {Trait::factors_items},
    batch_flops<square_flops<8, 0>>, 1.5, square_for_each_item, solve_batch.trials);

inline constexpr RoutineSpec potrf_batch =
    batch_of_factorizations(Routine::potrf_batch, "cholesky_batched", "n", {Trait::factors_items},
                            batch_flops<square_flops<1, 0>>, 0.5, square_for_each_item,
                            by_proportions(Shapes::none(), Fill::dominant_items));

inline constexpr RoutineSpec syevd_batch = batch_of_factorizations(
    Routine::syevd_batch, "eigh_batched", "n", {Trait::factors_items, Trait::spectral},
    batch_flops<eigen_flops<14, 4>>, 8, syevd_batch_accesses, syevd.trials);

}  // namespace breakeven::specs

#pragma once

#include "routines/spec.hpp"

// Functions of a matrix, and matrix equations. The flops are those of the host's method.
namespace breakeven::specs {

struct OwnRoutine {
  Routine routine;
  std::string_view name;
  std::string_view sizes;
  double (&flops)(const Call&);
  Accesses (&accesses)(const Call&);
  Method method;
};

constexpr RoutineSpec own_routine(const OwnRoutine& own, Cost cost, Fill of_a = Fill::dominant,
                                  Traits traits = Traits::none()) {
  return {
      .routine = own.routine,
      .names = {own.name},
      .arguments = ArgumentList::none(),
      .exports = Exports::none,
      .sizes = own.sizes,
      .pipeline = Pipeline::decomposition,
      .traits = traits,
      .objection = no_objection,
      .flops = own.flops,
      .cost = cost,
      .accesses = own.accesses,
      .work_space = no_work_space,
      .trials = by_proportions(Shapes::none(), of_a, of_a == Fill::random ? of_a : Fill::dominant),
      .methods = {own.method},
  };
}

/// The host spends its time in Schur's form, and the device in a chain of LUs.
constexpr Cost iterated_cost(double host_passes, double column_seconds) {
  return {.host_share = 0.2,
          .host_passes = host_passes,
          .device_share = 0.15,
          .column_seconds = column_seconds};
}

constexpr Accesses function_accesses(const Call& call) {
  return {.a = input(call.n, call.n), .c = output(call.n, call.n)};
}

// Six products and a solve. The squarings that follow depend on the matrix.
inline constexpr RoutineSpec expm =
    own_routine({Routine::expm, "expm", "n", square_flops<44, 0>, function_accesses, Method::pade},
                {.host_share = 1, .host_passes = 8, .device_share = 0.7, .column_seconds = 4e-6});

inline constexpr RoutineSpec sqrtm = own_routine(
    {Routine::sqrtm, "sqrtm", "n", square_flops<84, 0>, function_accesses, Method::newton},
    iterated_cost(400, 25e-6));

inline constexpr RoutineSpec logm = own_routine(
    {Routine::logm, "logm", "n", square_flops<180, 0>, function_accesses, Method::newton},
    iterated_cost(500, 60e-6));

constexpr double polar_flops(const Call& call) {
  const Sizes s(call);
  return s.least * s.least * (8 * s.most + 16 * s.least) + 2 * s.m * s.n * s.n;
}

constexpr Accesses polar_accesses(const Call& call) {
  return {input(call.m, call.n), output(call.m, call.n), output(call.n, call.n)};
}

inline constexpr RoutineSpec polar =
    own_routine({Routine::polar, "polar", "mn", polar_flops, polar_accesses, Method::newton},
                iterated_cost(80, 35e-6));

constexpr double sylvester_flops(const Call& call) {
  const Sizes s(call);
  return 25 * (s.m * s.m * s.m + s.n * s.n * s.n) + 5 * s.m * s.n * (s.m + s.n);
}

constexpr Accesses sylvester_accesses(const Call& call) {
  return {input(call.m, call.m), input(call.n, call.n), overwritten(input(call.m, call.n))};
}

inline constexpr RoutineSpec sylvester = own_routine(
    {Routine::sylvester, "sylvester", "mn", sylvester_flops, sylvester_accesses, Method::newton},
    iterated_cost(550, 50e-6));

constexpr Accesses lyapunov_accesses(const Call& call) {
  return {input(call.n, call.n), input(call.n, call.n), output(call.n, call.n)};
}

inline constexpr RoutineSpec lyapunov = own_routine(
    {Routine::lyapunov, "lyapunov", "n", square_flops<105, 0>, lyapunov_accesses, Method::newton},
    iterated_cost(280, 30e-6));

inline constexpr RoutineSpec discrete_lyapunov =
    own_routine({Routine::discrete_lyapunov, "discrete_lyapunov", "n", square_flops<120, 0>,
                 lyapunov_accesses, Method::doubling},
                iterated_cost(280, 8e-6), Fill::contracting);

constexpr Accesses riccati_accesses(const Call& call) {
  return {input(call.n, call.n), input(call.n, call.k), overwritten(input(call.n, call.n))};
}

inline constexpr RoutineSpec riccati = own_routine(
    {Routine::riccati, "riccati", "nk", square_flops<600, 2>, riccati_accesses, Method::doubling},
    iterated_cost(1200, 60e-6));

inline constexpr RoutineSpec discrete_riccati =
    own_routine({Routine::discrete_riccati, "discrete_riccati", "nk", square_flops<660, 2>,
                 riccati_accesses, Method::doubling},
                iterated_cost(1200, 40e-6));

}  // namespace breakeven::specs

#pragma once

#include "routines/decompositions.hpp"

#include <algorithm>
#include <array>
#include <string_view>

// The one description of each operation. Validation, the host's Fortran call, the drop-in's
// symbols, cost, staging, recovery, calibration and traces are all driven from this table.
namespace breakeven {

namespace descriptions {

constexpr Access side_matrix(const Call& call) {
  return triangle(call.from == From::left ? call.m : call.n, call);
}

constexpr Accesses gemm(const Call& c) {
  return {input(c.m, c.k, c.trans_a), input(c.k, c.n, c.trans_b),
          overwritten(input(c.m, c.n), c.beta != 0.0)};
}

constexpr Accesses symm(const Call& c) {
  return {side_matrix(c), input(c.m, c.n), overwritten(input(c.m, c.n), c.beta != 0.0)};
}

template <int Rank>
constexpr Accesses rank_update(const Call& c) {
  const Access panel = input(c.n, c.k, c.trans_a);
  return {panel, Rank == 2 ? panel : Access{}, overwritten(triangle(c.n, c), c.beta != 0.0)};
}

constexpr Accesses trmm(const Call& c) { return {side_matrix(c), overwritten(input(c.m, c.n))}; }

constexpr Accesses gram(const Call& c) {
  return {input(c.n, c.k, c.trans_a), input(c.k, 1), overwritten(triangle(c.n, c), false)};
}

constexpr Accesses gemv(const Call& c) {
  const Access shape = input(c.m, c.n, c.trans_a);
  return {input(c.m, c.n), input(shape.cols, 1), overwritten(input(shape.rows, 1), c.beta != 0.0)};
}

constexpr Access items(Index elements, const Storage& storage, const Call& c) {
  return input(elements, storage.ld == 0 ? 1 : c.batch);
}

constexpr Accesses gemm_batch(const Call& c) {
  return {items(c.m * c.k, c.a, c), items(c.k * c.n, c.b, c),
          overwritten(input(c.m * c.n, c.batch), c.beta != 0.0)};
}

constexpr Accesses solve_batch(const Call& c) {
  const Access b = input(c.n * c.k, c.batch);
  return {input(c.n * c.n, c.batch), b, overwritten(b, false)};
}

constexpr Accesses getrf(const Call& c) { return {overwritten(input(c.m, c.n))}; }

template <bool Triangular, int Does>
constexpr Accesses solver(const Call& c) {
  const Access a = Triangular ? triangle(c.n, c) : input(c.n, c.n);
  return {Does == solves ? a : overwritten(a),
          (Does & solves) != 0 ? overwritten(input(c.n, c.k)) : Access{}};
}

template <bool Triangular>
constexpr Accesses preserving_solver(const Call& c) {
  const Access b = input(c.n, c.k);
  return {Triangular ? triangle(c.n, c) : input(c.n, c.n), b, overwritten(b, false)};
}

constexpr double gemm_flops(const Call& call) {
  const Sizes s(call);
  return 2 * s.m * s.n * s.k;
}

constexpr double gemv_flops(const Call& call) { return 2 * Sizes(call).m * Sizes(call).n; }

template <double (*Item)(const Call&)>
constexpr double batch_flops(const Call& call) {
  return Item(call) * static_cast<double>(call.batch);
}

template <int Times>
constexpr double sided_flops(const Call& call) {
  const Sizes s(call);
  return Times * s.m * s.n * (call.from == From::left ? s.m : s.n);
}

constexpr double getrf_flops(const Call& call) {
  const Sizes s(call);
  return s.least * s.least * (s.most - s.least / 3);
}

constexpr auto none = Factor::none;
constexpr auto lu = Factor::lu;
constexpr auto cholesky = Factor::cholesky;
constexpr int both = factors | solves;

using Kind = Decomposition;

constexpr Description decomposes(Decomposition kind, std::string_view name,
                                 std::string_view complex_name, std::string_view arguments,
                                 std::string_view sizes, decltype(Description::flops) flops,
                                 decltype(Description::accesses) accesses) {
  return {name,  arguments, sizes,       Pipeline::decomposition, flops, accesses, Factor::none, 0,
          false, kind,      complex_name};
}

// clang-format off
inline constexpr std::array<Description, routine_count> table{{
  {"gemm",  "TtmnkxAaBbyCc", "mnk", Pipeline::product,     gemm_flops,         gemm},
  {"symm",  "SUmnxAaBbyCc",  "mn",  Pipeline::panels,      sided_flops<2>,     symm},
  {"hemm",  "SUmnxAaBbyCc",  "mn",  Pipeline::panels,      sided_flops<2>,     symm,           none, 0, true},
  {"syrk",  "UTnkxAayCc",    "nk",  Pipeline::rank_update, square_flops<0, 1>, rank_update<1>},
  {"herk",  "UTnkXAaYCc",    "nk",  Pipeline::rank_update, square_flops<0, 1>, rank_update<1>, none, 0, true},
  {"syr2k", "UTnkxAaBbyCc",  "nk",  Pipeline::rank_update, square_flops<0, 2>, rank_update<2>},
  {"her2k", "UTnkxAaBbYCc",  "nk",  Pipeline::rank_update, square_flops<0, 2>, rank_update<2>, none, 0, true},
  {"trmm",  "SUTDmnxAaBb",   "mn",  Pipeline::panels,      sided_flops<1>,     trmm},
  {"trsm",  "SUTDmnxAaBb",   "mn",  Pipeline::panels,      sided_flops<1>,     trmm},
  {"gram",  "",              "nk",  Pipeline::rank_update, square_flops<0, 1>, gram},
  {"gemv",  "TmnxAaB1yC1",   "mn",  Pipeline::direct,      gemv_flops,         gemv},
  {"gemm_batched",  "",      "mnk", Pipeline::batch, batch_flops<gemm_flops>,         gemm_batch},
  {"solve_batched", "",      "nk",  Pipeline::batch, batch_flops<square_flops<2, 2>>, solve_batch},
  {"gesv",  "nkAaPBbI",      "nk",  Pipeline::solver, square_flops<2, 2>, solver<false, both>,    lu,       both},
  {"getrf", "mnAaPI",        "mn",  Pipeline::solver, getrf_flops,        getrf,                  lu,       factors},
  {"getrs", "TnkAaPBbI",     "nk",  Pipeline::solver, square_flops<0, 2>, solver<false, solves>,  lu,       solves},
  {"getri", "nAaPWwI",       "n",   Pipeline::solver, square_flops<4, 0>, solver<false, inverts>, lu,       inverts},
  {"posv",  "UnkAaBbI",      "nk",  Pipeline::solver, square_flops<1, 2>, solver<true, both>,     cholesky, both},
  {"potrf", "UnAaI",         "n",   Pipeline::solver, square_flops<1, 0>, solver<true, factors>,  cholesky, factors},
  {"potrs", "UnkAaBbI",      "nk",  Pipeline::solver, square_flops<0, 2>, solver<true, solves>,   cholesky, solves},
  {"potri", "UnAaI",         "n",   Pipeline::solver, square_flops<2, 0>, solver<true, inverts>,  cholesky, inverts},
  {"trtrs", "UTDnkAaBbI",    "nk",  Pipeline::solver, square_flops<0, 1>, solver<true, solves>,   none,     solves},
  {"solve_lu",       "",     "nk",  Pipeline::solver, square_flops<2, 2>, preserving_solver<false>, lu,       both},
  {"solve_cholesky", "",     "nk",  Pipeline::solver, square_flops<1, 2>, preserving_solver<true>,  cholesky, both},
  decomposes(Kind::reflectors,    "geqrf",        "",             "mnAaHWwI",                "mn",  geqrf_flops,        getrf),
  decomposes(Kind::form_q,        "orgqr",        "ungqr",        "mnkAaHWwI",               "mnk", orgqr_flops,        getrf),
  decomposes(Kind::apply_q,       "ormqr",        "unmqr",        "STmnkAaHCcWwI",           "mnk", ormqr_flops,        ormqr),
  decomposes(Kind::explicit_qr,   "qr",           "",             "",                        "mn",  qr_flops,           qr),
  decomposes(Kind::least_squares, "gels",         "",             "TmnkAaBbWwI",             "mnk", gels_flops,         gels),
  decomposes(Kind::minimum_norm,  "gelsd",        "",             "mnkAaBbVeNWwRZI",         "mnk", gelsd_flops,        gelsd),
  decomposes(Kind::eigen,         "syev",         "heev",         "JUnAaVWwRI",              "n",   square_flops<27, 0>, eigen<true>),
  decomposes(Kind::eigen,         "syev_values",  "heev_values",  "JUnAaVWwRI",              "n",   square_flops<4, 0>,  eigen<false>),
  decomposes(Kind::eigen,         "syevd",        "heevd",        "JUnAaVWwRrZzI",           "n",   square_flops<14, 0>, eigen<true>),
  decomposes(Kind::eigen,         "syevd_values", "heevd_values", "JUnAaVWwRrZzI",           "n",   square_flops<4, 0>,  eigen<false>),
  decomposes(Kind::eigen,         "syevr",        "heevr",        "JGUnAaluifoNVCcQWwRrZzI", "nk",  square_flops<4, 2>,  syevr),
  decomposes(Kind::eigen,         "syevr_values", "heevr_values", "JGUnAaluifoNVCcQWwRrZzI", "n",   square_flops<4, 0>,  eigen<false>),
  decomposes(Kind::eigen,         "sygvd",        "hegvd",        "FJUnAaBbVWwRrZzI",        "n",   square_flops<21, 0>, sygvd<true>),
  decomposes(Kind::eigen,         "sygvd_values", "hegvd_values", "FJUnAaBbVWwRrZzI",        "n",   square_flops<8, 0>,  sygvd<false>),
  decomposes(Kind::svd,           "gesdd",        "",             "KmnAaVBbCcWwRZI",         "mn",  svd_flops,          svd<true>),
  decomposes(Kind::svd,           "gesdd_values", "",             "KmnAaVBbCcWwRZI",         "mn",  svd_values_flops,   svd<false>),
  decomposes(Kind::svd,           "gesvd",        "",             "EOmnAaVBbCcWwRI",         "mn",  svd_flops,          svd<true>),
  decomposes(Kind::svd,           "gesvd_values", "",             "EOmnAaVBbCcWwRI",         "mn",  svd_values_flops,   svd<false>),
}};
// clang-format on

static_assert(std::ranges::all_of(table, &Description::has_known_arguments));

}  // namespace descriptions

constexpr const Description& describe(Routine routine) {
  return descriptions::table[static_cast<std::size_t>(routine)];
}

/// The character arguments. Fortran passes a hidden length for each.
constexpr std::size_t flag_count(const Description& routine) {
  return static_cast<std::size_t>(std::ranges::count_if(routine.arguments, [](char argument) {
    return std::string_view("SUTtDJKEOG").find(argument) != std::string_view::npos;
  }));
}

/// Whether the routine has this argument in this scalar type.
constexpr bool is_passed(char argument, ScalarType scalar) {
  return is_complex(scalar) || (argument != 'R' && argument != 'r');
}

/// The form without vectors of an eigensolver or an SVD that has them.
constexpr Routine without_vectors(Routine routine) {
  return static_cast<Routine>(static_cast<std::size_t>(routine) + 1);
}

constexpr Accesses accesses(const Call& call) { return describe(call.routine).accesses(call); }

/// For a call that would take `real_flops` in a real type.
constexpr double flops_in(ScalarType scalar, double real_flops) {
  return is_complex(scalar) ? 4 * real_flops : real_flops;
}

constexpr double flops(const Call& call) {
  return flops_in(call.scalar, describe(call.routine).flops(call));
}

/// The size that `name` (m, n or k) stands for.
constexpr Index Call::*size_member(char name) {
  return name == 'm' ? &Call::m : name == 'n' ? &Call::n : &Call::k;
}

/// Whether there is nothing to multiply: a size or alpha is zero.
constexpr bool is_trivial(const Call& call) {
  const std::string_view sizes = describe(call.routine).sizes;
  return call.alpha == 0.0 || call.batch == 0 ||
         std::any_of(sizes.begin(), sizes.end(), [&](char n) { return call.*size_member(n) == 0; });
}

/// Whether sizes that are not negative also agree with each other.
constexpr bool has_valid_sizes(const Call& call) {
  switch (call.routine) {
    case Routine::orgqr:
      return call.k <= call.n && call.n <= call.m;
    case Routine::ormqr:
      return call.k <= (call.from == From::left ? call.m : call.n);
    default:
      return call.routine != Routine::syevr || call.k <= call.n;
  }
}

/// The elements of `tau` that a call reads or writes.
constexpr Index reflector_count(const Call& call) {
  if (!describe(call.routine).takes('H')) {
    return 0;
  }
  return call.routine == Routine::geqrf ? std::min(call.m, call.n) : call.k;
}

/// The most elements of `values` that a call writes.
constexpr Index value_count(const Call& call) {
  const Description& routine = describe(call.routine);
  if (!routine.takes('V')) {
    return 0;
  }
  return routine.decomposition == Decomposition::eigen ? call.n : std::min(call.m, call.n);
}

/// The number of row interchanges that a call reads or writes.
constexpr Index pivot_count(const Call& call) {
  if (describe(call.routine).factor != Factor::lu) {
    return 0;
  }
  return call.routine == Routine::getrf ? std::min(call.m, call.n) : call.n;
}

}  // namespace breakeven

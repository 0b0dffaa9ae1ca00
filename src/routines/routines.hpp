#pragma once

#include "routines/specs/batches.hpp"
#include "routines/specs/cholesky.hpp"
#include "routines/specs/distances.hpp"
#include "routines/specs/eigen.hpp"
#include "routines/specs/functions.hpp"
#include "routines/specs/generalized.hpp"
#include "routines/specs/indefinite.hpp"
#include "routines/specs/linpack.hpp"
#include "routines/specs/lu.hpp"
#include "routines/specs/nonsymmetric.hpp"
#include "routines/specs/qr_forms.hpp"
#include "routines/specs/rank_updates.hpp"
#include "routines/specs/svd.hpp"
#include "routines/specs/vector_products.hpp"

// The one description of each operation. Validation, the host's Fortran call, the drop-in's
// symbols, cost, staging, recovery, calibration and traces are all driven from this table.
namespace breakeven {
namespace specs {

// clang-format off
inline constexpr std::array<RoutineSpec, routine_count> table{
    gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm, gram, gemv, gemm_batch, solve_batch,
    gesv, getrf, getrs, getri, posv, potrf, potrs, potri, trtrs, trtri,
    solve_lu, solve_cholesky,
    geqrf, orgqr, ormqr, qr, gels, gelsd,
    syev, syevd, syevr, sygvd, gesdd, gesvd,
    invert_batch, potrf_batch, syevd_batch, expm,
    syevx, sygv, sygvx, sygst,
    sytrf, sytrs, sysv, sytri, hetrf, hetrs, hesv, hetri, solve_symmetric, solve_hermitian,
    geev, geevx, geqrt, geqp3, pivoted_qr, qrdc2, qrls,
    symv, hemv, trmv, trsv, norms,
    sqrtm, logm, polar, sylvester, lyapunov, discrete_lyapunov, riccati, discrete_riccati,
    distances,
};
// clang-format on

}  // namespace specs

constexpr const RoutineSpec& describe(Routine routine) {
  return specs::table[static_cast<std::size_t>(routine)];
}

static_assert(std::ranges::all_of(specs::table, [](const RoutineSpec& spec) {
  return describe(spec.routine).name() == spec.name();
}));

constexpr const RoutineSpec& spec_of(const Call& call) { return describe(call.routine); }

constexpr bool has(const Call& call, Trait trait) { return spec_of(call).has(trait); }

constexpr Pipeline pipeline_of(const Call& call) { return spec_of(call).pipeline; }

constexpr Accesses accesses(const Call& call) { return spec_of(call).accesses(call); }

/// Whether it is an eigensolver or an SVD that is not asked for vectors.
constexpr bool is_values_only(const Call& call) {
  return has(call, Trait::spectral) && call.vectors == no_vectors;
}

/// The names of the sizes that apply, of m, n and k.
constexpr std::string_view sizes_of(const Call& call) {
  const std::string_view sizes = spec_of(call).sizes;
  return has(call, Trait::selects_values) && is_values_only(call) ? sizes.substr(0, sizes.find('k'))
                                                                  : sizes;
}

/// For a call that would take `real_flops` in a real type.
constexpr double flops_in(ScalarType scalar, double real_flops) {
  return is_complex(scalar) ? 4 * real_flops : real_flops;
}

constexpr double flops(const Call& call) {
  return flops_in(call.scalar, spec_of(call).flops(call));
}

/// Whether there is nothing to multiply: a size or alpha is zero.
constexpr bool is_trivial(const Call& call) {
  return call.alpha == 0.0 || call.batch == 0 ||
         std::ranges::any_of(sizes_of(call), [&](char n) { return call.*size_member(n) == 0; });
}

/// Whether b is a column of weights for the terms.
constexpr bool is_weighted(const Call& call) { return call.routine == Routine::gram; }

constexpr bool finds_norms(const Call& call) { return call.routine == Routine::norms; }

constexpr bool is_triangular_solve(const Call& call) { return call.routine == Routine::trsm; }

/// Whether `method` is one of the ways to run the call's routine.
constexpr bool uses(const Call& call, Method method) {
  return spec_of(call).methods.contains(method);
}

/// Whether the device repeats its steps until they converge, where the host takes a decomposition.
constexpr bool is_iterated(const Call& call) {
  return uses(call, Method::newton) || uses(call, Method::doubling);
}

constexpr bool finds_distances(const Call& call) { return call.routine == Routine::distances; }

/// The number of interchanges, or of places in a permutation, that a call reads or writes.
constexpr Index pivot_count(const Call& call) {
  if (has(call, Trait::pivots_columns) ||
      (has(call, Trait::indefinite) && !uses(call, Method::mirrored_lu))) {
    return call.n;
  }
  if (!has(call, Trait::lu)) {
    return 0;
  }
  const Access a = accesses(call).a;
  return std::min(a.rows, a.cols);
}

constexpr bool writes_pivots(const RoutineSpec& spec) {
  return spec.has(Trait::factors) || spec.has(Trait::pivots_columns);
}

/// The shortest arrays that a library takes.
constexpr WorkSpace least_work_space(const Call& call) {
  const WorkSpace work = spec_of(call).work_space(call);
  return {std::max(work.scalars, 1.0), std::max(work.reals, 1.0), std::max(work.integers, 1.0),
          work.is_known};
}

}  // namespace breakeven

#include "host/executor.hpp"

#include "basics/formatted.hpp"
#include "host/batch.hpp"
#include "host/decompose.hpp"
#include "host/distances.hpp"
#include "host/exponential.hpp"
#include "host/functions.hpp"
#include "host/gram.hpp"
#include "host/indefinite.hpp"
#include "host/matrix.hpp"
#include "host/norms.hpp"
#include "host/plain_copies.hpp"
#include "host/qr.hpp"
#include "routines/batch.hpp"
#include "routines/family.hpp"
#include "routines/stages.hpp"

#include <cmath>
#include <vector>

namespace breakeven::host {
namespace {

bool is_composite(const Call& call) {
  const RoutineSpec& routine = spec_of(call);
  return routine.pipeline == Pipeline::solver && routine.has(Trait::factors) &&
         routine.has(Trait::solves);
}

/// The `info` that the reference LAPACK gives a Cholesky factorization of a matrix with a NaN,
/// which reaches the diagonal from anywhere in the triangle. OpenBLAS and Eigen report success.
Index first_undefined_pivot(const Call& call) {
  return with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    for (Index i = 0; i < call.n; ++i) {
      if (std::isnan(std::real(call.a.as<T>()[i + i * call.a.ld]))) {
        return i + 1;
      }
    }
    return Index{0};
  });
}

}  // namespace

const Kernels* Executor::kernels_for(const Call& call) const {
  const Kernels* last_resort = nullptr;
  for (const Kernels* kernels : kernels_) {
    if (kernels != nullptr && kernels->supports(call)) {
      if (!kernels->is_doubtful(call)) {
        return kernels;
      }
      last_resort = kernels;
    }
  }
  return last_resort;
}

// The preferred provider's two stages come before the other's gesv. A library's posv would go on to
// overwrite b from a factor that is NaN.
const Kernels* Executor::whole_on(const Call& call) const {
  const Kernels* kernels = kernels_for(call);
  const bool prefers_stages = kernels != kernels_[0] || has(call, Trait::cholesky);
  return is_composite(call) && prefers_stages ? nullptr : kernels;
}

SchurRoutines Executor::schur_routines(ScalarType scalar) const {
  for (const Kernels* kernels : kernels_) {
    if (kernels != nullptr && kernels->schur_routines(scalar)) {
      return kernels->schur_routines(scalar);
    }
  }
  return {};
}

bool Executor::supports(const Call& call) const {
  if (needs_turning(call)) {
    return supports(as_plain(call));
  }
  if (is_batch(call.routine)) {
    return supports(item_of(call, 0));
  }
  if (is_weighted(call)) {
    return supports({.routine = hermitian_update(call.scalar), .scalar = call.scalar, .c = call.c});
  }
  if (has(call, Trait::explicit_factors)) {
    return std::ranges::all_of(std::array{factoring_of(call), Routine::orgqr}, [&](Routine step) {
      return supports(
          {.routine = step, .scalar = call.scalar, .m = call.m, .n = call.n, .a = call.b});
    });
  }
  if (uses(call, Method::pade) || is_iterated(call)) {
    // They add up matrices as long columns.
    const Index elements = std::max(call.m, call.n) * call.n;
    return supports({.routine = Routine::gemv, .scalar = call.scalar, .m = elements}) &&
           (!is_iterated(call) || schur_routines(call.scalar)) &&
           supports({.scalar = call.scalar}) &&
           supports({.routine = Routine::solve_lu, .scalar = call.scalar});
  }
  if (uses(call, Method::mirrored_lu)) {
    return supports(driver_of(call));
  }
  if (is_composite(call)) {
    return supports(factor_stage(call)) && supports(solve_stage(call));
  }
  return finds_norms(call) || finds_distances(call) || kernels_for(call) != nullptr;
}

Index Executor::run(const Call& call) const {
  if (needs_host_copies(call)) {
    const PlainCopies copies(call, threads_);
    const Index info = run(copies.call());
    copies.write_back(info == 0);
    return info;
  }
  if (call.inputs == Inputs::kept) {
    return decompose_preserving(*this, call);
  }
  if (const Kernels* kernels = whole_on(call)) {
    const Index info = kernels->run(call);
    const bool has_new_factor =
        info == 0 && has(call, Trait::cholesky) && has(call, Trait::factors);
    return has_new_factor ? first_undefined_pivot(call) : info;
  }
  if (!supports(call)) {
    throw Error(formatted("{}: no BLAS or LAPACK library was found that takes these sizes",
                          family_of(call).name()));
  }
  if (is_batch(call.routine)) {
    const Kernels* kernels = kernels_[0] != nullptr ? kernels_[0]->serial() : nullptr;
    const Executor serial(kernels, nullptr, 1);
    return serial.supports(call) ? run_batch(serial, call, threads_) : run_batch(*this, call, 1);
  }
  if (finds_norms(call)) {
    find_norms(call, threads_);
    return 0;
  }
  if (is_weighted(call)) {
    gram(*this, call);
    return 0;
  }
  if (has(call, Trait::explicit_factors)) {
    explicit_qr(*this, call);
    return 0;
  }
  if (finds_distances(call)) {
    find_distances(call, threads_);
    return 0;
  }
  if (uses(call, Method::pade)) {
    return exponential(*this, call);
  }
  if (is_iterated(call)) {
    return evaluate(*this, call);
  }
  if (uses(call, Method::mirrored_lu)) {
    return solve_indefinite(*this, call);
  }
  return has(call, Trait::preserves_inputs) ? solve_preserving(call) : factor_and_solve(call);
}

Index Executor::factor_and_solve(const Call& call) const {
  const Index info = run(factor_stage(call));
  return info != 0 ? info : run(solve_stage(call));
}

Index Executor::solve_preserving(const Call& call) const {
  const bool works_in_a = call.inputs == Inputs::expendable;
  const Matrix factors = works_in_a ? Matrix() : Matrix(call.n, call.n, call.scalar);
  std::vector<Index> pivots(static_cast<std::size_t>(pivot_count(call)));
  if (!works_in_a) {
    copy(call.a, factors.storage(), {call.n, call.n, call.scalar, accesses(call).a.part}, threads_);
  } else if (call.a.turned) {
    transpose_in_place(call.a, call.n, call.scalar, threads_);
  }

  Call in_place = call;
  in_place.a = works_in_a ? Storage{call.a.data, call.a.ld} : factors.storage();
  in_place.b = call.c;
  in_place.pivots = {pivots.data()};
  if (const Index info = run(factor_stage(in_place)); info != 0) {
    return info;
  }
  if (call.c.data != call.b.data) {
    copy(call.b, call.c, {call.n, call.k, call.scalar}, threads_);
  }
  return run(solve_stage(in_place));
}

}  // namespace breakeven::host

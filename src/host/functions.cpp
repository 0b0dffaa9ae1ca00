#include "host/functions.hpp"

#include "host/logarithm.hpp"
#include "host/schur.hpp"
#include "routines/routines.hpp"

namespace breakeven::host {
namespace {

Dense square_root_of(const Schur& schur, const Dense& a) {
  const auto [vectors, triangle] = schur.form_of(a);
  return vectors * schur.square_root(triangle) * adjoint(vectors);
}

Dense logarithm_of(const Schur& schur, const Dense& a) {
  const auto [vectors, triangle] = schur.form_of(a);
  const auto found = has_logarithm(triangle)
                         ? logarithm(triangle, [&](const Dense& x) { return schur.square_root(x); })
                         : std::nullopt;
  if (!found) {
    throw Unsolved{no_principal_value};
  }
  return vectors * found->whole() * adjoint(vectors);
}

Dense unitary_factor_of(const Executor& executor, const Dense& a) {
  const Index count = std::min(a.rows, a.cols);
  const Dense spoiled = copy_of(a);
  const Dense u = a.algebra->matrix(a.rows, count);
  const Dense vh = a.algebra->matrix(count, a.cols);
  const Dense values = a.algebra->matrix(count, 1);
  if (const Index info = executor.run({.routine = Routine::gesdd,
                                       .scalar = a.scalar(),
                                       .m = a.rows,
                                       .n = a.cols,
                                       .a = spoiled.storage,
                                       .b = u.storage,
                                       .c = vh.storage,
                                       .values = values.storage})) {
    throw Unsolved{info};
  }
  return u * vh;
}

Dense solve_lyapunov(const Schur& schur, const Dense& a, const Dense& q) {
  const SchurForm form = schur.form_of(a);
  return schur.solve_sylvester(form, form.of_adjoint(), q);
}

/// LAPACK's iterations may never end on a NaN.
Dense finite(Dense a) {
  if (!std::isfinite(norm(a))) {
    throw Unsolved{singular_equation};
  }
  return a;
}

// Cayley's transform, here and below, takes the unit disc to the left half-plane.
Dense solve_discrete_lyapunov(const Schur& schur, const Dense& a, const Dense& q) {
  const Dense one = identity_like(a);
  const Dense shifted = finite(inverse(a + one));
  return solve_lyapunov(schur, shifted * (a - one), -2 * shifted * q * adjoint(shifted));
}

Dense joined(const Dense& top_left, const Dense& top_right, const Dense& bottom_left,
             const Dense& bottom_right) {
  const Range first{0, top_left.rows};
  const Range second{first.end, 2 * first.end};
  Dense whole = top_left.algebra->matrix(second.end, second.end);
  assign(top_left, whole.block(first, first));
  assign(top_right, whole.block(first, second));
  assign(bottom_left, whole.block(second, first));
  assign(bottom_right, whole.block(second, second));
  return whole;
}

Dense solve_riccati(const Schur& schur, const Dense& a, const Dense& b, const Dense& c,
                    bool is_discrete) {
  const Dense one = identity_like(a);
  const Dense g = b * adjoint(b);
  const Dense q = hermitian_part(c);
  const Dense hamiltonian = is_discrete ? solve(joined(a + one, g, -1 * q, adjoint(a) + one),
                                                joined(a - one, -1 * g, -1 * q, one - adjoint(a)))
                                        : joined(a, -1 * g, -1 * q, -1 * adjoint(a));
  const Dense basis = schur.stable_subspace(finite(hamiltonian));
  const Range first{0, a.rows};
  return hermitian_part(finite(solve(adjoint(basis.block(first, first)),
                                     adjoint(basis.block({a.rows, basis.rows}, first)))));
}

}  // namespace

Index evaluate(const Executor& executor, const Call& call) try {
  if (is_trivial(call)) {
    return 0;
  }
  HostArithmetic side(executor, call.scalar);
  Algebra algebra(side);
  const Schur schur(executor.schur_routines(call.scalar));
  const auto operand = [&](Slot slot) {
    return algebra.view(call[slot], accesses(call)[slot].rows, accesses(call)[slot].cols);
  };
  const Dense a = operand(Slot::a);
  const Dense b = operand(Slot::b);
  const Dense c = operand(Slot::c);
  const auto result = [&] {
    switch (call.routine) {
      case Routine::sqrtm:
        return square_root_of(schur, a);
      case Routine::logm:
        return logarithm_of(schur, a);
      case Routine::polar:
        assign(unitary_factor_of(executor, a), b);
        return hermitian_part(adjoint(b) * a);
      case Routine::sylvester:
        return schur.solve_sylvester(schur.form_of(a), schur.form_of(b), c);
      case Routine::lyapunov:
        return solve_lyapunov(schur, a, b);
      case Routine::discrete_lyapunov:
        return solve_discrete_lyapunov(schur, a, b);
      default:
        return solve_riccati(schur, a, b, c, call.routine == Routine::discrete_riccati);
    }
  };
  assign(result(), c);
  return 0;
} catch (const Unsolved& unsolved) {
  return unsolved.info;
}

}  // namespace breakeven::host

// The equations that are solved by doubling: each step squares a matrix whose powers must vanish.
// That they do also shows a Riccati equation's solution to be the stabilizing one. See Bini,
// Iannazzo and Meini, Numerical Solution of Algebraic Riccati Equations (SIAM, 2012), chapter 5.
#include "offload/methods/iteration.hpp"
#include "offload/methods/methods.hpp"

#include <cmath>

namespace breakeven::offload {
namespace {

/// Whether the terms that this power of a matrix, and its adjoint, multiply are negligible.
bool has_vanished(const Dense& power, int squarings) {
  // Enough for an eigenvalue that is a hundred-millionth inside the unit circle.
  constexpr int most_squarings = 32;
  const double size = norm(power);
  const double rounding = epsilon(power.scalar());
  if (squarings > most_squarings || !(size * rounding < 1) || std::ldexp(rounding, squarings) > 1) {
    throw Unusual{Redo::inaccurate_result};
  }
  return size * size <= rounding;
}

/// The x of a x aᴴ - x + q = 0, as the sum of its series.
Dense sum_series(Dense a, Dense q) {
  for (int squarings = 0; !has_vanished(a, squarings); ++squarings) {
    q = q + a * q * adjoint(a);
    a = a * a;
  }
  return q;
}

/// The x of aᴴ x (1 + g x)⁻¹ a - x + h = 0.
Dense double_up(Dense a, Dense g, Dense h) {
  for (int squarings = 0; !has_vanished(a, squarings); ++squarings) {
    const Dense damping = inverse(identity_like(a) + g * h);
    const Dense damped = damping * a;
    g = hermitian_part(g + a * damping * g * adjoint(a));
    h = hermitian_part(h + adjoint(a) * h * damped);
    a = a * damped;
  }
  return h;
}

Dense solve_discrete_lyapunov(const Dense& a, const Dense& q) {
  return refined(
      sum_series(a, q),
      [&](const Dense& x) {
        const Dense ax = a * x;
        return Residual{ax * adjoint(a) - x + q, size_of_terms(ax, adjoint(a)) + norm(x)};
      },
      [&](const Dense& x, const Dense& residual) { return x + sum_series(a, residual); });
}

/// How far the rounding of the product x b carries into its product with `other`, in roundings.
double carried_size(const Dense& x, const Dense& b, const Dense& other) {
  return size_of_terms(x, b) * norm(other) / std::sqrt(static_cast<double>(b.cols));
}

Dense solve_discrete_riccati(const Dense& a, const Dense& b, const Dense& q) {
  Dense closed_loop;
  return refined(
      double_up(a, b * adjoint(b), q),
      [&](const Dense& x) {
        const Dense bx = adjoint(b) * x;
        const Dense gain = solve(identity_like(bx) + bx * b, bx * a);
        closed_loop = a - b * gain;
        // In this form an error in the gain counts only by its square.
        const Dense looped = x * closed_loop;
        return Residual{adjoint(closed_loop) * looped + adjoint(gain) * gain - x + q,
                        size_of_terms(adjoint(closed_loop), looped) + norm(x) +
                            carried_size(x, closed_loop, closed_loop)};
      },
      [&](const Dense& x, const Dense& residual) {
        return hermitian_part(x + sum_series(adjoint(closed_loop), residual));
      });
}

/// Cayley's transform makes a discrete equation of it, with the same solution.
Dense double_up_continuous(const Dense& a, const Dense& g, const Dense& q) {
  // About the size of the closed loop's eigenvalues, and beyond most of a's own.
  const double root_order = std::sqrt(static_cast<double>(a.rows));
  const double shift = 1.5 * std::hypot(norm(a) / root_order, std::sqrt(norm(g * q) / root_order));
  const Dense one = identity_like(a);
  const Dense shifted = a - shift * one;
  const Dense resolvent = inverse(shifted);
  const Dense coupled = 2 * shift * inverse(adjoint(shifted) + q * resolvent * g);
  return double_up(one + adjoint(coupled), hermitian_part(resolvent * g * coupled),
                   hermitian_part(coupled * q * resolvent));
}

Dense solve_riccati(const Dense& a, const Dense& b, const Dense& q) {
  return refined(
      double_up_continuous(a, b * adjoint(b), q),
      [&](const Dense& x) {
        const Dense xb = x * b;
        return Residual{2 * hermitian_part(x * a) - xb * adjoint(xb) + q,
                        2 * size_of_terms(x, a) + 2 * carried_size(x, b, xb) + norm(q)};
      },
      [&](const Dense& x, const Dense& residual) {
        const Dense closed_loop = a - b * (adjoint(b) * x);
        return hermitian_part(x - solve_by_sign(adjoint(closed_loop), closed_loop, residual));
      });
}

}  // namespace

void compute_by_doubling(Workbench& bench, const Call& call) {
  IteratedCall operands(bench, call);
  const Dense a = operands.load(Slot::a);
  const Dense b = operands.load(Slot::b);
  if (call.routine == Routine::discrete_lyapunov) {
    return operands.deliver(solve_discrete_lyapunov(a, b));
  }
  const Dense q = hermitian_part(operands.load(Slot::c));
  operands.deliver(
      (call.routine == Routine::riccati ? solve_riccati : solve_discrete_riccati)(a, b, q));
}

}  // namespace breakeven::offload

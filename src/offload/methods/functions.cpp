// The routines that rest on Newton's iteration for the sign function. Higham's Functions of
// Matrices (SIAM, 2008) has each: in chapters 5, 6, 8 and 11.
#include "host/logarithm.hpp"
#include "offload/methods/iteration.hpp"
#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"

#include <cmath>

namespace breakeven::offload {
namespace {

Dense solve_sylvester(const Dense& a, const Dense& b, const Dense& c) {
  return refined(
      solve_by_sign(a, b, c),
      [&](const Dense& x) {
        const Dense ax = a * x;
        return Residual{c - (ax + x * b),
                        std::max(size_of_terms(a, x) + size_of_terms(x, b), norm(ax) + norm(c))};
      },
      [&](const Dense& x, const Dense& residual) { return x + solve_by_sign(a, b, residual); });
}

// Denman and Beavers's iteration in its product form, which needs one inverse for each step.
Dense square_root(const Dense& a) {
  const Dense one = identity_like(a);
  Dense root = a;
  iterate_newton({a}, epsilon(a.scalar()), [&](const NewtonStep& step) {
    root = (std::sqrt(step.scale) / 2) * root * (one + (1 / step.scale) * step.inverses[0]);
    return BlockDiagonal{0.5 * (step.mean(step.blocks[0], step.inverses[0]) + one)};
  });
  return refined(
      std::move(root),
      [&](const Dense& x) {
        return Residual{a - x * x, std::max(size_of_terms(x, x), norm(a))};
      },
      [](const Dense& x, const Dense& residual) { return x + solve_by_sign(x, x, residual); });
}

// Its check shares nothing with the method: the exponential of the result must act as a does.
Dense principal_logarithm(Workbench& bench, const Dense& a) {
  constexpr int most_roots = 6;
  int roots = 0;
  const auto found = host::logarithm(a, [&](const Dense& x) {
    if (++roots > most_roots) {
      throw Unusual{Redo::inaccurate_result};
    }
    return square_root(x);
  });
  if (!found) {
    throw Unusual{Redo::inaccurate_result};
  }
  const Dense reduced = copy_of(found->reduced);
  const DeviceMatrix probes = Probes(bench, a.rows).vectors;
  const auto viewed = [&](const DeviceMatrix& x) {
    return a.algebra->view(x.storage, x.rows, x.cols);
  };
  DeviceMatrix image = probes;
  for (int i = 0; i < 1 << found->roots; ++i) {
    image = exponential_image(bench, on_bench(reduced), 1, image);
  }
  const Dense expected = a * viewed(probes);
  if (!(norm(found->scale * viewed(image) - expected) <=
        rounding_error(a.scalar(), a.rows) * norm(expected))) {
    throw Unusual{Redo::inaccurate_result};
  }
  return found->whole();
}

/// A step of Newton and Schulz's iteration, which rounds less than one with an inverse.
Dense more_unitary(const Dense& u) { return u + 0.5 * u * (identity_like(u) - adjoint(u) * u); }

Dense unitary_factor_of_square(const Dense& a) {
  const BlockDiagonal limit =
      iterate_newton({a}, std::sqrt(epsilon(a.scalar())), [](const NewtonStep& step) {
        return BlockDiagonal{step.mean(step.blocks[0], adjoint(step.inverses[0]))};
      });
  Dense u = refined(
      more_unitary(limit[0]),
      [&](const Dense& x) {
        const Dense h = adjoint(x) * a;
        return Residual{h - adjoint(h), 2 * norm(a)};
      },
      [&](const Dense& x, const Dense& residual) {
        const Dense h = hermitian_part(adjoint(x) * a);
        const Dense turn = solve_by_sign(h, h, residual);
        return more_unitary(more_unitary(x + 0.5 * x * (turn - adjoint(turn))));
      });
  if (!(norm(adjoint(u) * u - identity_like(u)) <= hosts_residual(u) * norm(u))) {
    throw Unusual{Redo::inaccurate_result};
  }
  return u;
}

Dense unitary_factor(Workbench& bench, const Dense& a) {
  if (a.rows <= a.cols) {
    return a.rows == a.cols ? unitary_factor_of_square(a)
                            : adjoint(unitary_factor(bench, adjoint(a)));
  }
  const Dense q = copy_of(a);
  const Reflectors qr = factor_qr(bench, on_bench(q));
  const DeviceMatrix r = upper_factor(bench, qr, a.cols);
  form_q(bench, qr, a.cols);
  return q * unitary_factor_of_square(a.algebra->view(r.storage, r.rows, r.cols));
}

}  // namespace

void compute_by_newton(Workbench& bench, const Call& call) {
  IteratedCall operands(bench, call);
  const Dense a = operands.load(Slot::a);
  switch (call.routine) {
    case Routine::sqrtm:
      return operands.deliver(square_root(a));
    case Routine::logm:
      return operands.deliver(principal_logarithm(bench, a));
    case Routine::lyapunov:
      return operands.deliver(solve_sylvester(a, adjoint(a), operands.load(Slot::b)));
    case Routine::sylvester: {
      const Dense b = operands.load(Slot::b);
      return operands.deliver(solve_sylvester(a, b, operands.load(Slot::c)));
    }
    default: {
      const Dense u = unitary_factor(bench, a);
      operands.deliver(hermitian_part(adjoint(u) * a));
      return operands.deliver(u, Slot::b);
    }
  }
}

}  // namespace breakeven::offload

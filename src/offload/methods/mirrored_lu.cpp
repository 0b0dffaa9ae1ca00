// Solves a symmetric or Hermitian system by LU, which has twice the flops of the vendor's sytrf and
// takes an eighth of its time. The host uses LDL or Cholesky, whose elements can stay small where
// LU's grow, and which are less disturbed by a mix of units. So a few random right-hand sides are
// solved beside the caller's, and their backward error decides whether the result is used.
#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"
#include "offload/pivot_checks.hpp"
#include "routines/stages.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::offload {
namespace {

/// The mean magnitude in each row of a matrix that has this many rows.
std::vector<double> row_means(const Numbers& matrix, std::size_t rows) {
  std::vector<double> means(rows);
  const double weight = static_cast<double>(rows) / static_cast<double>(matrix.size());
  for (auto column = matrix.begin(); column != matrix.end(); column += std::ssize(means)) {
    std::transform(means.begin(), means.end(), column, means.begin(),
                   [&](double sum, std::complex<double> x) {
                     return sum + weight * (std::abs(x.real()) + std::abs(x.imag()));
                   });
  }
  return means;
}

/// The largest residual of any equation of a x = b, beside the size of that equation's own terms.
/// It does not depend on the units of the equations or of the unknowns.
double backward_error(Workbench& bench, const DeviceMatrix& a, const DeviceMatrix& x,
                      const Numbers& b) {
  const auto rows = static_cast<std::size_t>(a.rows);
  const DeviceMatrix image = product(bench, a, Transpose::none, x);
  // With random weights an equation's terms do not cancel. Fewer of those would by chance.
  constexpr Index weightings = 8;
  const std::vector<double> sizes = row_means(bench.read(x), rows);
  Numbers weighted = probe_numbers(a.rows, weightings);
  for (std::size_t i = 0; i < weighted.size(); ++i) {
    weighted[i] *= sizes[i % rows];
  }
  const DeviceMatrix on_device = bench.matrix(a.rows, weightings);
  bench.write(weighted, on_device);
  const std::vector<double> terms =
      row_means(bench.read(product(bench, a, Transpose::none, on_device)), rows);
  Numbers residual = bench.read(image);
  std::ranges::transform(residual, b, residual.begin(), std::minus{});
  const std::vector<double> errors = row_means(residual, rows);
  const std::vector<double> sides = row_means(b, rows);
  double worst = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    const double error = errors[i] / (terms[i] + sides[i]);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

bool may_be_definite(const Numbers& diagonal) {
  return std::ranges::all_of(diagonal, [&](std::complex<double> element) {
    return element.imag() == 0 && element.real() * diagonal.front().real() > 0;
  });
}

/// sum += term, where both are whole matrices.
void add_into(Workbench& bench, const DeviceMatrix& term, const DeviceMatrix& sum) {
  const Index count = sum.rows * sum.cols;
  bench.launch({.routine = Routine::gemv,
                .m = count,
                .n = 1,
                .beta = 1,
                .a = {term.storage.data, count},
                .b = bench.identity(1, 1).storage,
                .c = {sum.storage.data, count}});
}

}  // namespace

void compute_mirrored_solution(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.c, call.n, call.k, call.c.data == call.b.data);
  const auto [factors, largest] = load_triangle(bench, call, call.a, mirror(call.routine));
  const DeviceMatrix a = mirrored(bench, factors, mirror(call.routine));
  bench.copy(a, factors);
  const Range rows{0, call.n};
  const Range probes{call.k, call.k + probe_count};
  const DeviceMatrix b = bench.matrix(call.n, probes.end);
  Call step{.routine = Routine::getrf,
            .scalar = call.scalar,
            .m = call.n,
            .n = call.n,
            .k = b.cols,
            .a = factors.storage,
            .pivots = bench.pivots(call.n)};
  bench.launch(step);
  bench.load(call.b, b.corner(call.n, call.k));
  const Numbers probe_sides = probe_numbers(call.n);
  bench.write(probe_sides, b.block(rows, probes));
  bench.require_success(factors);
  const double growth = require_sound_pivots(step, bench.fetch(factors.diagonal()), largest);

  step.routine = Routine::getrs;
  const auto solve_in_place = [&](const DeviceMatrix& sides) {
    step.b = sides.storage;
    bench.launch(step);
  };
  const DeviceMatrix x = copy_of(bench, b);
  solve_in_place(x);
  const auto error = [&] { return backward_error(bench, a, x.block(rows, probes), probe_sides); };
  const double most_error = elimination_error(call.scalar, call.n);
  // A definite matrix needs no pivots, so the host's error is that of rounding alone. So it may be
  // where LU's pivots outgrow those of a random matrix.
  const double hosts_error =
      may_be_definite(bench.read(a.diagonal())) ? rounding_error(call.scalar, call.n) : most_error;
  if (growth > std::sqrt(static_cast<double>(call.n)) || error() > hosts_error) {
    // One step of refinement is enough for all but a nearly singular matrix.
    multiply_into(bench, {a}, {x}, b, 1, -1);
    solve_in_place(b);
    add_into(bench, b, x);
    if (error() > most_error) {
      throw Unusual{Redo::inaccurate_result};
    }
  }
  bench.require_success(x);
  bench.deliver(x.corner(call.n, call.k), outlet);
}

}  // namespace breakeven::offload

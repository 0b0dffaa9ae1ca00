#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {
namespace {

/// Reflections keep every length and angle, so a matrix has the pivots of its triangular factor.
void find_pivots(Workbench& bench, const DeviceMatrix& r, std::vector<Index>& pivots) {
  const host::Matrix tau(r.rows, 1, r.scalar);
  const Call step{.routine = Routine::geqp3,
                  .scalar = r.scalar,
                  .m = r.rows,
                  .n = r.cols,
                  .a = bench.fetch(r),
                  .tau = tau.storage(),
                  .pivots = {pivots.data()}};
  if (!bench.host().supports(step) || bench.host().run(step) != 0) {
    throw Unusual{Redo::failed_factorization};
  }
}

/// The longest that any column was at a step which took a shorter one; 0 if each took the longest.
double longest_passed_over(Workbench& bench, const Reflectors& qr, Index first_free) {
  const Index steps = qr.tau.rows;
  const Storage r = bench.fetch(qr.factors.corner(steps, qr.factors.cols));
  // LAPACK updates the lengths as it goes, and trusts them only this far. Programs read the rank
  // off a falling diagonal, so that is held to no tolerance.
  const double tolerance = 1 + std::sqrt(epsilon(bench.scalar()));
  return with_scalar(bench.scalar(), [&]<class T>(T /*type*/) {
    const auto square = [&](Index i, Index j) {
      const std::complex<double> element = r.as<T>()[i + j * r.ld];
      return element.real() * element.real() + element.imag() * element.imag();
    };
    std::vector<double> pivots(static_cast<std::size_t>(steps));
    double longest = 0;
    for (Index j = first_free; j < qr.factors.cols; ++j) {
      if (j < steps) {
        pivots[j] = square(j, j);
        longest = std::max(longest, j > first_free && pivots[j] > pivots[j - 1] ? pivots[j] : 0);
      }
      double rest = 0;
      for (Index i = std::min(j, steps - 1); i >= first_free; --i) {
        rest += square(i, j);
        longest = std::max(longest, rest > tolerance * tolerance * pivots[i] ? rest : 0);
      }
    }
    return std::sqrt(longest);
  });
}

/// The first factorization has no pivots, so it mixes the rounding of heavy rows into light ones,
/// where the host's does not. And the second may break a tie the other way. So each of its steps
/// must have taken the longest column, except among those that are mere rounding of the light rows.
void require_hosts_order(Workbench& bench, const DeviceMatrix& a, const Reflectors& qr,
                         Index first_free) {
  const double passed_over = longest_passed_over(bench, qr, first_free);
  if (passed_over == 0) {
    return;
  }
  const double first_pivot = std::abs(bench.read(qr.factors.diagonal())[first_free]);
  const double noise = rounding_error(bench.scalar(), a.cols) * first_pivot;
  if (passed_over > noise) {
    throw Unusual{Redo::near_threshold};
  }
  if (passed_over * grading_of_rows(bench, a) > noise) {
    throw Unusual{Redo::graded};
  }
}

}  // namespace

Reflectors factor_with_pivots(Workbench& bench, const Call& call, const DeviceMatrix& room) {
  std::vector<Index> pivots(static_cast<std::size_t>(call.n));
  for (Index j = 0; !has(call, Trait::explicit_factors) && j < call.n; ++j) {
    pivots[j] = call.pivots.get(j) != 0 ? 1 : 0;
  }
  const Index fixed = std::ranges::count(pivots, 1);
  const DeviceMatrix a = bench.matrix(call.m, call.n);
  require_moderate(bench.load(call.a, a), call.scalar);
  bench.copy(a, room);
  find_pivots(bench, upper_factor(bench, factor_qr(bench, room), std::min(call.m, call.n)), pivots);
  const Range rows{0, call.m};
  for (Index j = 0; j < call.n; ++j) {
    bench.copy(a.block(rows, {pivots[j] - 1, pivots[j]}), room.block(rows, {j, j + 1}));
  }
  const Reflectors qr = factor_qr(bench, room);
  require_hosts_order(bench, a, qr, fixed);
  bench.deliver_pivots(std::move(pivots), call.pivots);
  return qr;
}

}  // namespace breakeven::offload

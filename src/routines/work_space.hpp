#pragma once

#include "routines/routines.hpp"

namespace breakeven {

/// The lengths of LAPACK's `work`, `rwork` and `iwork`. Doubles, because they may overflow.
struct WorkSpace {
  double scalars = 0;
  double reals = 0;
  double integers = 0;
};

namespace descriptions {

constexpr WorkSpace eigen_work(const Call& call) {
  const Description& routine = describe(call.routine);
  const double n = Sizes(call).n;
  const bool complex = is_complex(call.scalar);
  if (routine.takes('G')) {
    return {complex ? 2 * n : 26 * n, 24 * n, 10 * n};
  }
  if (!routine.takes('Z')) {
    return {(complex ? 2 : 3) * n - 1, 3 * n - 2};
  }
  if (routine.values_only()) {
    return {(complex ? 1 : 2) * n + 1, n};
  }
  return {complex ? n * (n + 2) : 1 + n * (2 * n + 6), 1 + n * (2 * n + 5), 3 + 5 * n};
}

constexpr WorkSpace svd_work(const Call& call) {
  const Description& routine = describe(call.routine);
  const double p = Sizes(call).least;
  const double q = Sizes(call).most;
  const bool complex = is_complex(call.scalar);
  if (!routine.takes('K')) {
    return {complex ? 2 * p + q : std::max(3 * p + q, 5 * p), 5 * p};
  }
  if (routine.values_only()) {
    return {complex ? 2 * p + q : 3 * p + std::max(q, 7 * p), 7 * p, 8 * p};
  }
  const double reals = p * std::max(5 * p + 5, 2 * q + 2 * p + 1);
  if (call.a.data != nullptr && (call.b.data == call.a.data || call.c.data == call.a.data)) {
    return {complex ? 2 * p * (p + 1) + q : 3 * p + std::max(q, p * (5 * p + 4)), reals, 8 * p};
  }
  const double last = call.left == Vectors::full ? q : p;
  return {last + (complex ? p * (p + 2) : p * (4 * p + 6)), reals, 8 * p};
}

constexpr WorkSpace documented_work(const Call& call) {
  const Sizes s(call);
  switch (describe(call.routine).decomposition) {
    case Decomposition::apply_q:
      return {call.from == From::left ? s.n : s.m};
    case Decomposition::least_squares:
      return {s.least + std::max(s.least, s.k)};
    case Decomposition::minimum_norm:
      return {};
    case Decomposition::eigen:
      return eigen_work(call);
    case Decomposition::svd:
      return svd_work(call);
    default:
      return {s.n};
  }
}

}  // namespace descriptions

/// What LAPACK's manual asks for. gelsd's depends on how the library is tuned, so only a query
/// tells it.
constexpr WorkSpace least_work_space(const Call& call) {
  const WorkSpace work = descriptions::documented_work(call);
  return {std::max(work.scalars, 1.0), std::max(work.reals, 1.0), std::max(work.integers, 1.0)};
}

}  // namespace breakeven

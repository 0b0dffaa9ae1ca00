#include "host/qr.hpp"

#include "host/matrix.hpp"
#include "routines/routines.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace breakeven::host {
namespace {

void copy_upper_trapezoid(Storage from, Storage to, const Access& shape, ScalarType scalar,
                          int threads) {
  const double bytes = shape.elements() * static_cast<double>(element_bytes(scalar));
  for_each_part(shape.cols, bytes, threads, [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Index height = std::min(j + 1, shape.rows);
      std::byte* rest = std::copy(from.at(0, j, scalar).data, from.at(height, j, scalar).data,
                                  to.at(0, j, scalar).data);
      std::fill(rest, to.at(shape.rows, j, scalar).data, std::byte{0});
    }
  });
}

}  // namespace

Routine factoring_of(const Call& call) {
  return has(call, Trait::pivots_columns) ? Routine::geqp3 : Routine::geqrf;
}

void explicit_qr(const Executor& executor, const Call& call) {
  const Accesses access = accesses(call);
  const Index count = std::min(call.m, call.n);
  const int threads = executor.threads();
  const bool fits_in_q = access.b.cols >= call.n;
  const Matrix scratch = fits_in_q ? Matrix() : Matrix(call.m, call.n, call.scalar);
  const Matrix tau(count, 1, call.scalar);
  Call step{.routine = factoring_of(call),
            .scalar = call.scalar,
            .m = call.m,
            .n = call.n,
            .k = count,
            .a = fits_in_q ? call.b : scratch.storage(),
            .tau = tau.storage(),
            .pivots = call.pivots};
  for (Index j = 0; j < pivot_count(call); ++j) {
    call.pivots.set(j, count > 0 ? 0 : j + 1);
  }
  if (count > 0) {
    copy(call.a, step.a, {call.m, call.n, call.scalar}, threads);
    executor.run(step);
    copy_upper_trapezoid(step.a, call.c, access.c, call.scalar, threads);
  }
  if (!access.b.used()) {
    return;
  }
  if (!fits_in_q) {
    copy(step.a, call.b, {call.m, count, call.scalar}, threads);
  }
  step.routine = Routine::orgqr;
  step.n = access.b.cols;
  step.a = call.b;
  executor.run(step);
}

std::optional<Index> first_dependent(Storage factor, Triangle triangle, Index order, Index length,
                                     ScalarType scalar, double slack) {
  // A reflection keeps a column's length, so the factor has it still. Its largest element stands
  // in for it, which cannot overflow, and the tolerance allows for the difference.
  std::vector<double> largest(static_cast<std::size_t>(order));
  const double tolerance =
      slack * epsilon(scalar) *
      (16 + std::sqrt(static_cast<double>(length)) + 4 * std::sqrt(static_cast<double>(order)));
  return with_scalar(scalar, [&]<class T>(T /*type*/) -> std::optional<Index> {
    const auto size = [&](Index i, Index j) -> double {
      const T value = factor.as<T>()[i + j * factor.ld];
      return std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
    };
    for (Index j = 0; j < order; ++j) {
      const Range rows = rows_in(part_of(triangle), order, j);
      for (Index i = rows.begin; i < rows.end; ++i) {
        double& so_far = largest[triangle == Triangle::upper ? j : i];
        so_far = std::max(so_far, size(i, j));
      }
      if (size(j, j) <= tolerance * largest[j]) {
        return j;
      }
    }
    return std::nullopt;
  });
}

}  // namespace breakeven::host

#include "tests/support/simulated_batches.hpp"

#include "host/batch.hpp"
#include "host/matrix.hpp"
#include "routines/batch.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace breakeven::testing {
namespace {

using Magnitudes = std::vector<double>;

Magnitudes magnitudes(Storage data, ScalarType scalar, Index count, Index stride = 1) {
  Magnitudes result(count);
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    for (Index i = 0; i < count; ++i) {
      result[i] = std::abs(data.as<T>()[i * stride]);
    }
  });
  return result;
}

Magnitudes diagonal_of(Storage matrix, const Call& item) {
  return magnitudes(matrix, item.scalar, item.n, item.n + 1);
}

/// As ItemFindings::error, for the sum of the solutions. It may have no b, which is the identity.
double error_of_solutions(const Call& item) {
  const auto element = [&](Storage matrix, Index row, Index col) {
    const Storage place =
        matrix.at(row, col, item.scalar, matrix.turned ? Transpose::transpose : Transpose::none);
    const auto value = with_scalar(
        item.scalar, [&]<class T>(T /*type*/) { return std::complex<double>(*place.as<T>()); });
    return matrix.conjugated ? std::conj(value) : value;
  };
  std::vector<std::complex<double>> solution(item.n);
  std::vector<std::complex<double>> residual(item.n);
  Magnitudes sizes(item.n);
  Magnitudes terms(item.n);
  for (Index j = 0; j < item.k; ++j) {
    for (Index i = 0; i < item.n; ++i) {
      solution[i] += element(item.c, i, j);
      sizes[i] += std::abs(element(item.c, i, j));
      residual[i] -= item.b.data != nullptr ? element(item.b, i, j) : i == j ? 1 : 0;
    }
  }
  for (Index j = 0; j < item.n; ++j) {
    for (Index i = 0; i < item.n; ++i) {
      residual[i] += element(item.a, i, j) * solution[j];
      terms[i] += std::abs(element(item.a, i, j)) * sizes[j];
    }
  }
  const double most_terms = std::ranges::max(terms);
  double error = 0;
  for (Index i = 0; i < item.n; ++i) {
    if (!std::isfinite(std::abs(residual[i]) + terms[i])) {
      return INFINITY;
    }
    error = std::fmax(
        error, std::abs(residual[i]) / (item.host_factors_otherwise ? terms[i] : most_terms));
  }
  return error;
}

ItemFindings findings_of_lu(const host::Executor& executor, const Call& item) {
  const host::Matrix factors(item.n * item.n, 1, item.scalar);
  const Storage square{factors.storage().data, item.n};
  std::vector<Index> pivots(item.n);
  host::copy(item.a, square, {item.n, item.n, item.scalar}, 1);
  executor.run({.routine = Routine::getrf,
                .scalar = item.scalar,
                .m = item.n,
                .n = item.n,
                .a = square,
                .pivots = {pivots.data()}});
  return {std::ranges::min(diagonal_of(square, item)),
          std::ranges::max(magnitudes(item.a, item.scalar, item.n * item.n)),
          error_of_solutions(item)};
}

ItemFindings findings_of_cholesky(const Call& item) {
  const Magnitudes roots = diagonal_of(item.c, item);
  const Magnitudes inputs = diagonal_of(item.a, item);
  ItemFindings found{std::pow(std::ranges::min(roots), 2)};
  for (Index i = 0; i < item.n; ++i) {
    found.scale = std::max(found.scale, found.least * inputs[i] / (roots[i] * roots[i]));
  }
  return found;
}

ItemFindings findings_of_eigensolver(const Call& item, double error) {
  const auto [least, most] =
      std::ranges::minmax(magnitudes(item.values, real_type(item.scalar), item.n));
  Magnitudes diagonal = diagonal_of(item.a, item);
  std::erase(diagonal, 0);
  return {least, most, error,
          diagonal.empty() ? 1 : std::ranges::max(diagonal) / std::ranges::min(diagonal)};
}

}  // namespace

void factor_items(const host::Executor& executor, const Call& batch, double error) {
  for (Index i = 0; i < batch.batch; ++i) {
    const Index info = host::run_item(executor, batch, i);
    const Call item = item_of(batch, i);
    ItemFindings found = has(item, Trait::lu)         ? findings_of_lu(executor, item)
                         : has(item, Trait::cholesky) ? findings_of_cholesky(item)
                                                      : findings_of_eigensolver(item, error);
    if (info != 0 || !std::ranges::all_of(magnitudes(item.c, item.scalar, item.n * item.k),
                                          [](double value) { return std::isfinite(value); })) {
      found.error = INFINITY;
    }
    batch.tau.as<ItemFindings>()[i] = found;
  }
}

}  // namespace breakeven::testing

#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "api/decompose.hpp"
#include "api/signs.hpp"
#include "basics/formatted.hpp"
#include "host/conjugate_pairs.hpp"
#include "host/signs.hpp"

#include <breakeven/decompositions.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace breakeven::detail {
namespace {

using namespace api;

void check_subset(std::string_view name, const Operand& a, const Operand& values, Subset subset) {
  if (subset.first < 0 || subset.count < 0 || subset.count > a.rows - subset.first) {
    throw InvalidArgument(formatted("{}: a is {}, so it does not have {} values from index {}",
                                    name, shape(a), subset.count, subset.first));
  }
  if (values.rows != subset.count) {
    throw InvalidArgument(formatted("{}: the subset has {} values, but there is room for {}", name,
                                    subset.count, values.rows));
  }
}

Routine hermitian_solver(bool has_metric, bool selects) {
  if (has_metric) {
    return selects ? Routine::sygvx : Routine::sygvd;
  }
  return selects ? Routine::syevr : Routine::syevd;
}

Decision solve_hermitian(Context& ctx, Operand a, std::optional<Operand> b, Operand values,
                         std::optional<Operand> vectors, const HermitianOptions& options) {
  const std::string_view name = vectors ? "eigh" : "eigenvalues";
  Operand metric = b.value_or(Operand{});
  Operand wanted = vectors.value_or(Operand{});
  const Admission admission(
      ctx, name, {{"a", a}, {"b", metric}, output("values", values), output("vectors", wanted)});
  check_square(name, {"a", a});
  check_same_shape(name, {"a", a}, {"b", b.value_or(a)});
  const Subset subset = options.subset.value_or(Subset{0, a.rows});
  if (options.subset) {
    check_subset(name, a, values, subset);
  } else {
    check_value_count(name, a, values);
  }
  check_shapes(!vectors || (wanted.rows == a.rows && wanted.cols == subset.count), name, {"a", a},
               {"vectors", wanted});

  Triangle triangle = options.triangle;
  const bool conjugate = read_in_place(a, triangle, true);
  if (triangle != options.triangle) {
    metric = conjugated(transposed(metric));
  }
  const bool selects = subset.count < a.rows;
  // LAPACK works in room for the whole spectrum.
  const host::Matrix room(selects ? a.rows : 0, 1, values.scalar);
  const Call call{.routine = hermitian_solver(b.has_value(), selects && subset.count > 0),
                  .scalar = a.scalar,
                  .triangle = triangle,
                  .n = subset.count > 0 ? a.rows : 0,
                  .k = subset.count,
                  .a = storage_of(a),
                  .b = matrix_of(conjugate ? conjugated(metric) : metric),
                  .c = matrix_of(conjugate ? conjugated(wanted) : wanted),
                  .values = selects ? room.storage() : storage_of(values),
                  .vectors = vectors ? WantedVectors{} : no_vectors,
                  .eigen = {selects ? Spectrum{Spectrum::Kind::indices, subset.first,
                                               subset.first + subset.count}
                                    : Spectrum{}}};
  Decision decision = decompose(ctx, name, call, {.mode = options.mode});
  if (selects) {
    api::copy(view_of(room, values), values, Part::full, 1);
  }
  if (is_canonical(ctx, call)) {
    settle_signs(ctx, wanted);
  }
  return decision;
}

/// Gives the rows equal lengths, so that the units of the unknowns do not matter. A triangular
/// Jordan block leaves a row of mere rounding, and that stays short.
template <class T>
void equilibrate_rows(T* matrix, Index order) {
  std::vector<double> factors(static_cast<std::size_t>(order));
  for (Index j = 0; j < order; ++j) {
    for (Index i = 0; i < order; ++i) {
      factors[i] += std::norm(matrix[i + j * order]);
    }
  }
  for (double& factor : factors) {
    factor = 1 / std::sqrt(std::max<double>(factor, std::numeric_limits<Real<T>>::epsilon()));
  }
  for (Index j = 0; j < order; ++j) {
    for (Index i = 0; i < order; ++i) {
      matrix[i + j * order] *= static_cast<Real<T>>(factors[i]);
    }
  }
}

/// Rounding splits a defective eigenvalue, and parts its vectors by about the root of the rounding
/// error. In single precision the vectors of a large, sound matrix come as near as that, so less is
/// asked of them. It spoils geev's c, where QR finds each one's distance from those before it.
void require_independent_vectors(Context& ctx, const Call& geev, std::optional<Mode> mode) {
  const double least =
      std::min(32 * std::sqrt(epsilon(geev.scalar)), 1 / (32 * static_cast<double>(geev.n)));
  with_scalar(geev.scalar, [&]<class T>(T /*type*/) { equilibrate_rows(geev.c.as<T>(), geev.n); });
  const host::Matrix tau(geev.n, 1, geev.scalar);
  ContextAccess::router(ctx).run({.routine = Routine::geqrf,
                                  .scalar = geev.scalar,
                                  .m = geev.n,
                                  .n = geev.n,
                                  .a = geev.c,
                                  .tau = tau.storage()},
                                 {.mode = mode});
  with_scalar(geev.scalar, [&]<class T>(T /*type*/) {
    for (Index j = 0; j < geev.n; ++j) {
      if (std::abs(geev.c.as<T>()[j + j * geev.c.ld]) < least) {
        throw DefectiveMatrix(formatted("eig: a may be defective: the eigenvector found at index "
                                        "{} is a combination of those before it",
                                        j),
                              j);
      }
    }
  });
}

}  // namespace

Decision eigh(Context& ctx, Operand a, Operand values, std::optional<Operand> vectors,
              const HermitianOptions& options) {
  return solve_hermitian(ctx, a, std::nullopt, values, vectors, options);
}

Decision generalized_eigh(Context& ctx, Operand a, Operand b, Operand values,
                          std::optional<Operand> vectors, const HermitianOptions& options) {
  return solve_hermitian(ctx, a, b, values, vectors, options);
}

Decision eig(Context& ctx, Operand a, Operand values, std::optional<Operand> vectors,
             const DecompositionOptions& options) {
  constexpr std::string_view name = "eig";
  Operand wanted = vectors.value_or(Operand{});
  const Admission admission(ctx, name,
                            {{"a", a}, output("values", values), output("vectors", wanted)});
  check_square(name, {"a", a});
  check_value_count(name, a, values);
  check_same_shape(name, {"a", a}, {"vectors", vectors.value_or(a)});
  const host::Matrix found(wanted.rows, wanted.cols, a.scalar);
  const host::Matrix parts(a.rows, 2, a.scalar);
  const Call call{.routine = Routine::geev,
                  .scalar = a.scalar,
                  .n = a.rows,
                  .a = matrix_of(a),
                  .c = found.storage(),
                  .values = parts.storage(),
                  .extra = parts.storage().at(0, 1, a.scalar),
                  .vectors = {Vectors::none, vectors ? Vectors::thin : Vectors::none}};
  const auto hand_over = [&] {
    if (is_canonical(ctx, call)) {
      host::make_canonical(call, threads_of(ctx));
    }
    if (is_complex(a.scalar)) {
      api::copy(view_of(parts, values), values, Part::full, 1);
      api::copy(view_of(found, wanted), wanted, Part::full, threads_of(ctx));
      return;
    }
    // A complex column is a real matrix of two rows.
    host::copy(call.values, {static_cast<std::byte*>(values.data), 2},
               {.rows = 2, .cols = a.rows, .scalar = a.scalar, .transposed = true}, 1);
    if (vectors) {
      const HostAccess access(wanted, true);
      host::unpack_vectors(call, matrix_of(wanted), threads_of(ctx));
      access.commit();
    }
  };
  const engine::HostCopies copies{.bytes = bytes_in(wanted), .after = hand_over};
  Decision decision = decompose(ctx, name, call, {.mode = options.mode, .copies = &copies});
  if (!is_empty(wanted)) {
    require_independent_vectors(ctx, call, options.mode);
  }
  return decision;
}

}  // namespace breakeven::detail

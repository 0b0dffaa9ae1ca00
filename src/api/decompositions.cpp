#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "api/signs.hpp"
#include "basics/formatted.hpp"
#include "host/decompose.hpp"

#include <breakeven/decompositions.hpp>

#include <algorithm>

namespace breakeven::detail {
namespace {

using namespace api;

Decision decompose(Context& ctx, std::string_view name, Call call, const engine::Request& request) {
  call.inputs = Inputs::kept;
  engine::Result result = ContextAccess::router(ctx).run(call, request);
  if (result.info == host::non_finite_a || result.info == host::non_finite_b) {
    throw NonFiniteInput(formatted("{}: {} holds a NaN or an infinity", name,
                                   result.info == host::non_finite_a ? "a" : "b"));
  }
  if (result.info > 0 && has(call, Trait::needs_full_rank)) {
    throw RankDeficient(
        formatted("{}: a is rank-deficient: the {} at index {} is a combination of those before "
                  "it; `minimum_norm` fits such a matrix",
                  name, call.m < call.n ? "row" : "column", result.info - 1),
        result.info - 1);
  }
  if (result.info > 0) {
    throw NoConvergence(
        formatted("{}: the iteration did not converge (LAPACK's info is {})", name, result.info));
  }
  return decision_or_throw(name, call, std::move(result));
}

bool has_shape(const Operand& operand, Index rows, Index cols) {
  return operand.rows == rows && operand.cols == cols;
}

void check_value_count(std::string_view name, const Operand& a, const Operand& values) {
  if (const Index count = std::min(a.rows, a.cols); values.rows != count) {
    throw InvalidArgument(formatted("{}: a is {} and has {} values, but there is room for {}", name,
                                    shape(a), count, values.rows));
  }
}

double cutoff_for(const Operand& a, const LeastSquaresOptions& options) {
  if (!options.cutoff) {
    return std::min(static_cast<double>(std::max(a.rows, a.cols)) * epsilon(a.scalar), 0.5);
  }
  if (!options.minimum_norm) {
    throw InvalidArgument("least_squares: a cutoff needs `minimum_norm`");
  }
  if (!(*options.cutoff >= 0 && *options.cutoff < 1)) {
    throw InvalidArgument(formatted(
        "least_squares: the cutoff is {}, but must be at least 0 and below 1", *options.cutoff));
  }
  return *options.cutoff;
}

/// aᵀ = (vh)ᵀ diag(values) uᵀ, and likewise for the conjugate, so any view of a is read in place.
Decision run_svd(Context& ctx, std::string_view name, Call call, Operand a, Operand u, Operand vh,
                 std::optional<Mode> mode) {
  if (a.order == Order::row_major) {
    std::tie(a, u, vh) = std::tuple(transposed(a), transposed(vh), transposed(u));
  }
  call.scalar = a.scalar;
  call.m = a.rows;
  call.n = a.cols;
  call.a = storage_of(a);
  call.b = matrix_of(a.conjugated ? conjugated(u) : u);
  call.c = matrix_of(a.conjugated ? conjugated(vh) : vh);
  return decompose(ctx, name, call, {.mode = mode});
}

}  // namespace

Decision qr(Context& ctx, Operand a, std::optional<Operand> q, Operand r,
            const DecompositionOptions& options) {
  Operand wanted = q.value_or(Operand{});
  const Admission admission(ctx, "qr", {{"a", a}, output("q", wanted), output("r", r)});
  const Index count = std::min(a.rows, a.cols);
  const bool is_full = q && q->cols != count;
  const Index inner = is_full ? a.rows : count;
  if (q) {
    check_shapes(has_shape(*q, a.rows, inner), "qr", {"a", a}, {"q", *q});
  }
  check_shapes(has_shape(r, inner, a.cols), "qr", q ? NamedOperand{"q", *q} : NamedOperand{"a", a},
               {"r", r});
  return decompose(ctx, "qr",
                   {.routine = Routine::qr,
                    .scalar = a.scalar,
                    .m = a.rows,
                    .n = a.cols,
                    .a = matrix_of(a),
                    .b = matrix_of(wanted),
                    .c = matrix_of(r),
                    .vectors = {is_full ? Vectors::full
                                : q     ? Vectors::thin
                                        : Vectors::none}},
                   {.mode = options.mode});
}

Fit least_squares(Context& ctx, Operand a, Operand b, Operand x,
                  const LeastSquaresOptions& options) {
  constexpr std::string_view name = "least_squares";
  const Admission admission(ctx, name, {{"a", a}, {"b", b}, output("x", x)});
  check_shapes(a.rows == b.rows, name, {"a", a}, {"b", b});
  check_shapes(a.cols == x.rows, name, {"a", a}, {"x", x});
  check_shapes(b.cols == x.cols, name, {"b", b}, {"x", x});
  const double cutoff = cutoff_for(a, options);

  // LAPACK turns b into x in one array. With no right-hand side it would not find the rank.
  const Index rows = std::max(a.rows, a.cols);
  const Index cols = std::max<Index>(b.cols, 1);
  const host::Matrix sides(rows, cols, a.scalar);
  const auto bring_sides = [&] {
    if (!has_shape(b, rows, cols)) {
      std::fill_n(sides.storage().data, rows * cols * element_bytes(a.scalar), std::byte{0});
    }
    api::copy(b, view_of(sides, b), Part::full, threads_of(ctx));
  };
  const engine::HostCopies copies{bytes_in(b) + bytes_in(x), bring_sides, [&] {
                                    api::copy(view_of(sides, x), x, Part::full, threads_of(ctx));
                                  }};
  Fit fit{{}, std::min(a.rows, a.cols)};
  const host::Matrix values(fit.rank, 1, real_type(a.scalar));
  fit.decision = decompose(ctx, name,
                           {.routine = options.minimum_norm ? Routine::gelsd : Routine::gels,
                            .scalar = a.scalar,
                            .m = a.rows,
                            .n = a.cols,
                            .k = cols,
                            .a = matrix_of(a),
                            .b = sides.storage(),
                            .values = values.storage(),
                            .count = options.minimum_norm ? &fit.rank : nullptr,
                            .fit = {cutoff}},
                           {.mode = options.mode, .copies = &copies});
  return fit;
}

Decision eigh(Context& ctx, Operand a, Operand values, std::optional<Operand> vectors,
              const HermitianOptions& options) {
  const std::string_view name = vectors ? "eigh" : "eigenvalues";
  Operand wanted = vectors.value_or(Operand{});
  const Admission admission(ctx, name,
                            {{"a", a}, output("values", values), output("vectors", wanted)});
  check_square(name, {"a", a});
  check_value_count(name, a, values);
  check_same_shape(name, {"a", a}, {"vectors", vectors.value_or(a)});
  Triangle triangle = options.triangle;
  const bool conjugate = read_in_place(a, triangle, true);
  Decision decision = decompose(ctx, name,
                                {.routine = Routine::syevd,
                                 .scalar = a.scalar,
                                 .triangle = triangle,
                                 .n = a.rows,
                                 .a = storage_of(a),
                                 .c = matrix_of(conjugate ? conjugated(wanted) : wanted),
                                 .values = storage_of(values),
                                 .vectors = vectors ? WantedVectors{} : no_vectors},
                                {.mode = options.mode});
  settle_signs(ctx, wanted);
  return decision;
}

Decision svd(Context& ctx, Operand a, Operand u, Operand values, Operand vh,
             const DecompositionOptions& options) {
  const Admission admission(ctx, "svd",
                            {{"a", a}, output("u", u), output("values", values), output("vh", vh)});
  check_value_count("svd", a, values);
  const bool is_full = a.rows < a.cols ? vh.rows != a.rows : u.cols != a.cols;
  check_shapes(has_shape(u, a.rows, is_full ? a.rows : values.rows), "svd", {"a", a}, {"u", u});
  check_shapes(has_shape(vh, is_full ? a.cols : values.rows, a.cols), "svd", {"a", a}, {"vh", vh});
  const Vectors vectors = is_full ? Vectors::full : Vectors::thin;
  Decision decision = run_svd(
      ctx, "svd",
      {.routine = Routine::gesdd, .values = storage_of(values), .vectors = {vectors, vectors}}, a,
      u, vh, options.mode);
  settle_signs(ctx, transposed(vh), u);
  return decision;
}

Decision singular_values(Context& ctx, Operand a, Operand values,
                         const DecompositionOptions& options) {
  constexpr std::string_view name = "singular_values";
  const Admission admission(ctx, name, {{"a", a}, output("values", values)});
  check_value_count(name, a, values);
  return run_svd(ctx, name,
                 {.routine = Routine::gesdd, .values = storage_of(values), .vectors = no_vectors},
                 a, {}, {}, options.mode);
}

}  // namespace breakeven::detail

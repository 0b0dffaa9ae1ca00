#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "api/decompose.hpp"
#include "api/signs.hpp"
#include "basics/formatted.hpp"

#include <breakeven/decompositions.hpp>

#include <algorithm>
#include <vector>

namespace breakeven::detail {
namespace {

using namespace api;

bool has_shape(const Operand& operand, Index rows, Index cols) {
  return operand.rows == rows && operand.cols == cols;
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

Decision run_qr(Context& ctx, Operand a, std::optional<Operand> q, Operand r,
                std::optional<std::span<Index>> pivots, std::optional<Mode> mode) {
  const Routine routine = pivots ? Routine::pivoted_qr : Routine::qr;
  const std::string_view name = describe(routine).name();
  Operand wanted = q.value_or(Operand{});
  const Admission admission(ctx, name, {{"a", a}, output("q", wanted), output("r", r)});
  const Index count = std::min(a.rows, a.cols);
  const bool is_full = q && q->cols != count;
  const Index inner = is_full ? a.rows : count;
  if (q) {
    check_shapes(has_shape(*q, a.rows, inner), name, {"a", a}, {"q", *q});
  }
  check_shapes(has_shape(r, inner, a.cols), name, q ? NamedOperand{"q", *q} : NamedOperand{"a", a},
               {"r", r});
  if (pivots && std::ssize(*pivots) != a.cols) {
    throw InvalidArgument(formatted("{}: a is {}, but there is room for the order of {} columns",
                                    name, shape(a), pivots->size()));
  }
  return decompose(ctx, name,
                   {.routine = routine,
                    .scalar = a.scalar,
                    .m = a.rows,
                    .n = a.cols,
                    .a = matrix_of(a),
                    .b = matrix_of(wanted),
                    .c = matrix_of(r),
                    .pivots = {pivots ? pivots->data() : nullptr},
                    .vectors = {is_full ? Vectors::full
                                : q     ? Vectors::thin
                                        : Vectors::none}},
                   {.mode = mode});
}

}  // namespace

Decision qr(Context& ctx, Operand a, std::optional<Operand> q, Operand r,
            const DecompositionOptions& options) {
  return run_qr(ctx, a, q, r, std::nullopt, options.mode);
}

Decision pivoted_qr(Context& ctx, Operand a, std::optional<Operand> q, Operand r,
                    std::span<Index> order, const DecompositionOptions& options) {
  std::vector<Index> pivots(order.size());
  Decision decision = run_qr(ctx, a, q, r, pivots, options.mode);
  std::ranges::transform(pivots, order.begin(), [](Index pivot) { return pivot - 1; });
  return decision;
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

Decision svd(Context& ctx, Operand a, Operand u, Operand values, Operand vh,
             const DecompositionOptions& options) {
  const Admission admission(ctx, "svd",
                            {{"a", a}, output("u", u), output("values", values), output("vh", vh)});
  check_value_count("svd", a, values);
  const bool is_full = a.rows < a.cols ? vh.rows != a.rows : u.cols != a.cols;
  check_shapes(has_shape(u, a.rows, is_full ? a.rows : values.rows), "svd", {"a", a}, {"u", u});
  check_shapes(has_shape(vh, is_full ? a.cols : values.rows, a.cols), "svd", {"a", a}, {"vh", vh});
  const Vectors vectors = is_full ? Vectors::full : Vectors::thin;
  const Call call{.routine = Routine::gesdd,
                  .scalar = a.scalar,
                  .m = a.rows,
                  .n = a.cols,
                  .values = storage_of(values),
                  .vectors = {vectors, vectors}};
  Decision decision = run_svd(ctx, "svd", call, a, u, vh, options.mode);
  if (is_canonical(ctx, call)) {
    settle_signs(ctx, transposed(vh), u);
  }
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

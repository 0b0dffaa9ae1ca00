#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "api/decompose.hpp"
#include "basics/formatted.hpp"

#include <breakeven/functions.hpp>

namespace breakeven::detail {
namespace {

using namespace api;

Decision run_function(Context& ctx, Routine routine, Operand a, Operand x,
                      const FunctionOptions& options) {
  const std::string_view name = describe(routine).name();
  const Admission admission(ctx, name, {{"a", a}, output("x", x)});
  check_square(name, {"a", a});
  check_same_shape(name, {"a", a}, {"x", x});
  return decompose(
      ctx, name,
      {.routine = routine, .scalar = a.scalar, .n = a.rows, .a = matrix_of(a), .c = matrix_of(x)},
      {.mode = options.mode});
}

}  // namespace

Decision expm(Context& ctx, Operand a, Operand x, const FunctionOptions& options) {
  return run_function(ctx, Routine::expm, a, x, options);
}

Decision sqrtm(Context& ctx, Operand a, Operand x, const FunctionOptions& options) {
  return run_function(ctx, Routine::sqrtm, a, x, options);
}

Decision logm(Context& ctx, Operand a, Operand x, const FunctionOptions& options) {
  return run_function(ctx, Routine::logm, a, x, options);
}

Decision solve_lyapunov(Context& ctx, Operand a, Operand q, Operand x,
                        const FunctionOptions& options) {
  constexpr std::string_view name = "solve_lyapunov";
  const Admission admission(ctx, name, {{"a", a}, {"q", q}, output("x", x)});
  check_square(name, {"a", a});
  check_same_shape(name, {"a", a}, {"q", q});
  check_same_shape(name, {"q", q}, {"x", x});
  return decompose(ctx, name,
                   {.routine = Routine::lyapunov,
                    .scalar = a.scalar,
                    .n = a.rows,
                    .a = matrix_of(a),
                    .b = matrix_of(q),
                    .c = matrix_of(x)},
                   {.mode = options.mode}, {"a", "q"});
}

Decision solve_sylvester(Context& ctx, Operand a, Operand b, Operand q, Operand x,
                         const FunctionOptions& options) {
  constexpr std::string_view name = "solve_sylvester";
  const Admission admission(ctx, name, {{"a", a}, {"b", b}, {"q", q}, output("x", x)});
  check_square(name, {"a", a});
  check_square(name, {"b", b});
  check_shapes(a.rows == q.rows, name, {"a", a}, {"q", q});
  check_shapes(b.cols == q.cols, name, {"b", b}, {"q", q});
  check_same_shape(name, {"q", q}, {"x", x});
  const auto bring_q = [&] { api::copy(q, x, Part::full, threads_of(ctx)); };
  const engine::HostCopies copies{bytes_in(q), bring_q, {}};
  return decompose(ctx, name,
                   {.routine = Routine::sylvester,
                    .scalar = a.scalar,
                    .m = a.rows,
                    .n = b.rows,
                    .a = matrix_of(a),
                    .b = matrix_of(b),
                    .c = matrix_of(x)},
                   {.mode = options.mode, .copies = &copies}, {"a", "b", "q"});
}

Decision distances(Context& ctx, Operand a, std::optional<Operand> b, Operand d,
                   const DistanceOptions& options) {
  constexpr std::string_view name = "distances";
  Operand others = b.value_or(Operand{});
  const Admission admission(ctx, name, {{"a", a}, {"b", others}, output("d", d)});
  if (options.metric > Metric::correlation) {
    throw InvalidArgument(
        formatted("{}: {} is not a metric", name, static_cast<int>(options.metric)));
  }
  if (b) {
    check_shapes(a.cols == others.cols, name, {"a", a}, {"b", others});
    check_shapes(a.rows == d.rows, name, {"a", a}, {"d", d});
    check_shapes(others.rows == d.cols, name, {"b", others}, {"d", d});
  } else if (const Index count = specs::pair_count(a.rows, a.rows); d.rows != count) {
    throw InvalidArgument(formatted("{}: {} points have {} distances, but there is room for {}",
                                    name, a.rows, count, d.rows));
  }
  const bool is_swapped = b && d.order == Order::row_major;
  if (is_swapped) {
    std::tie(a, others, d) = std::tuple(others, a, transposed(d));
  }
  const Taken first = take(a, {.transpose = true, .adjoint = true});
  const Taken second = take(others, {.transpose = true, .adjoint = true});
  return decompose(ctx, name,
                   {.routine = Routine::distances,
                    .scalar = a.scalar,
                    .trans_a = first.op,
                    .trans_b = second.op,
                    .m = a.rows,
                    .n = b ? others.rows : std::max<Index>(a.rows - 1, 0),
                    .k = a.cols,
                    .a = first.storage,
                    .b = second.storage,
                    .c = matrix_of(d),
                    .distance = {options.metric, !b}},
                   {.mode = options.mode},
                   is_swapped ? InputNames{"b", "a"} : InputNames{"a", "b"});
}

}  // namespace breakeven::detail

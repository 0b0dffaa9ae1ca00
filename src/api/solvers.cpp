#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "api/decompose.hpp"
#include "basics/formatted.hpp"

#include <breakeven/factorizations.hpp>
#include <breakeven/solve.hpp>

#include <array>
#include <utility>

namespace breakeven::detail {
namespace {

using namespace api;

bool has_right_hand_sides(Stage stage) {
  return stage == Stage::solve || stage == Stage::factor_and_solve;
}

void check_system(std::string_view name, const Operand& a, const Operand& b) {
  check_square(name, {"a", a});
  check_shapes(a.rows == b.rows, name, {"a", a}, {"b", b});
}

Routine solver_for(Structure structure, ScalarType scalar) {
  switch (structure) {
    case Structure::general:
      return Routine::solve_lu;
    case Structure::positive_definite:
      return Routine::solve_cholesky;
    default:
      return structure == Structure::hermitian && is_complex(scalar) ? Routine::solve_hermitian
                                                                     : Routine::solve_symmetric;
  }
}

/// Without `x`, it solves in place.
Decision solve_system(Context& ctx, std::string_view name, Operand a, const Operand& b,
                      const std::optional<Operand>& x, const SolveOptions& options) {
  const Structure structure = options.structure;
  Triangle triangle = options.triangle;
  if (structure == Structure::symmetric && a.order == Order::row_major) {
    a = transposed(a);
    triangle = flipped(triangle);
  }
  const bool conjugate = read_in_place(a, triangle, structure != Structure::general);
  const Call call{.routine = solver_for(structure, a.scalar),
                  .scalar = a.scalar,
                  .triangle = triangle,
                  .n = a.rows,
                  .k = b.cols,
                  .a = matrix_of(a),
                  .b = matrix_of(as_columns(b, conjugate)),
                  .c = matrix_of(as_columns(x.value_or(b), conjugate)),
                  .inputs = x ? Inputs::as_lapack : Inputs::expendable};
  if (has(call, Trait::indefinite)) {
    return decompose(ctx, name, call, {.mode = options.mode});
  }
  return decision_or_throw(name, call,
                           ContextAccess::router(ctx).run(call, {.mode = options.mode}));
}

/// Runs a LAPACK routine on views, which keep whatever it leaves in them even if it fails.
Decision run_lapack(Context& ctx, Call call, Storage a, const Operand& b,
                    std::optional<Mode> mode) {
  call.a = a;
  call.b = matrix_of(b);
  return decision_or_throw(spec_of(call).name(), call,
                           ContextAccess::router(ctx).run(call, {.mode = mode}));
}

void check_pivots(const Call& call, std::span<const Index> pivots) {
  const RoutineSpec& routine = spec_of(call);
  if (static_cast<Index>(pivots.size()) != pivot_count(call)) {
    throw InvalidArgument(formatted("{}: a is {}x{} and has {} pivots, but {} were passed",
                                    routine.name(), call.m, call.n, pivot_count(call),
                                    pivots.size()));
  }
  for (std::size_t i = 0; i < pivots.size() && !routine.has(Trait::factors); ++i) {
    if (pivots[i] < 1 || pivots[i] > call.n) {
      throw InvalidArgument(formatted("{}: pivots[{}] is {}, but pivots count from 1 to {}",
                                      routine.name(), i, pivots[i], call.n));
    }
  }
}

}  // namespace

Decision solve(Context& ctx, Operand a, Operand b, Operand x, const SolveOptions& options) {
  const Admission admission(ctx, "solve", {{"a", a}, {"b", b}, output("x", x)});
  check_system("solve", a, b);
  check_same_shape("solve", {"b", b}, {"x", x});
  return solve_system(ctx, "solve", a, b, x, options);
}

Decision solve_in_place(Context& ctx, Operand a, Operand b, const SolveOptions& options) {
  const Admission admission(ctx, "solve_in_place", {output("a", a), output("b", b)});
  check_system("solve_in_place", a, b);
  return solve_system(ctx, "solve_in_place", a, b, {}, options);
}

Decision lu(Context& ctx, Stage stage, Operand a, std::span<const Index> pivots, Operand b,
            const LuSolveOptions& options) {
  constexpr std::array routines{Routine::getrf, Routine::gesv, Routine::getrs, Routine::getri};
  Call call{.routine = routines.at(static_cast<std::size_t>(stage)),
            .scalar = a.scalar,
            .trans_a = options.transpose,
            .m = a.rows,
            .n = a.cols,
            .k = b.cols,
            .pivots = {const_cast<Index*>(pivots.data())}};
  const RoutineSpec& routine = spec_of(call);
  // Pivots are the size of doubles, which is all that matters to an overlap.
  Operand pivot_memory = col_major(reinterpret_cast<const double*>(pivots.data()),
                                   static_cast<Index>(pivots.size()), 1);
  const Admission admission(ctx, routine.name(),
                            {{"a", a, stage != Stage::solve},
                             output("b", b),
                             {"pivots", pivot_memory, routine.has(Trait::factors)}});
  if (has_right_hand_sides(stage)) {
    check_system(routine.name(), a, b);
  } else if (stage == Stage::invert) {
    check_square(routine.name(), {"a", a});
  }
  check_pivots(call, pivots);
  if (stage == Stage::factor_and_solve && b.cols == 0) {
    call.routine = Routine::getrf;  // OpenBLAS's gesv would return without factoring.
  }
  return run_lapack(ctx, call, matrix_of(a), as_columns(b, false), options.mode);
}

Decision cholesky(Context& ctx, Stage stage, Operand a, Operand b, const CholeskyOptions& options) {
  constexpr std::array routines{Routine::potrf, Routine::posv, Routine::potrs, Routine::potri};
  Call call{.routine = routines.at(static_cast<std::size_t>(stage)),
            .scalar = a.scalar,
            .triangle = options.triangle,
            .n = a.rows,
            .k = b.cols};
  const std::string_view name = spec_of(call).name();
  const Admission admission(ctx, name, {{"a", a, stage != Stage::solve}, output("b", b)});
  check_system(name, a, has_right_hand_sides(stage) ? b : a);
  const bool conjugate = read_in_place(a, call.triangle, true);
  return run_lapack(ctx, call, matrix_of(a), as_columns(b, conjugate), options.mode);
}

Decision trtrs(Context& ctx, Operand a, Operand b, const TriangularSolveOptions& options) {
  const Admission admission(ctx, "trtrs", {{"a", a}, output("b", b)});
  check_system("trtrs", a, b);
  const Taken square = take(a, {.transpose = true, .adjoint = true});
  const Call call{
      .routine = Routine::trtrs,
      .scalar = a.scalar,
      .triangle = square.op == Transpose::none ? options.triangle : flipped(options.triangle),
      .trans_a = square.op,
      .diagonal = options.diagonal,
      .n = a.rows,
      .k = b.cols};
  return run_lapack(ctx, call, square.storage, as_columns(b, false), options.mode);
}

Decision trtri(Context& ctx, Operand a, const TriangularSolveOptions& options) {
  const Admission admission(ctx, "trtri", {output("a", a)});
  check_square("trtri", {"a", a});
  // The inverse of the transpose is the transpose of the inverse.
  const Call call{
      .routine = Routine::trtri,
      .scalar = a.scalar,
      .triangle = a.order == Order::row_major ? flipped(options.triangle) : options.triangle,
      .diagonal = options.diagonal,
      .n = a.rows};
  return run_lapack(ctx, call, storage_of(a), {}, options.mode);
}

}  // namespace breakeven::detail

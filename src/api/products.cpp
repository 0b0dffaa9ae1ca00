// A row-major output is handled by transposing the whole equation, which costs nothing.
#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "routines/stages.hpp"

#include <breakeven/products.hpp>

#include <tuple>

namespace breakeven::detail {
namespace {

using namespace api;

constexpr Forms any_form{.transpose = true, .adjoint = true};

Decision run(Context& ctx, const Call& call, const engine::Request& request) {
  return ContextAccess::router(ctx).run(call, request).decision;
}

/// A stand-in for a result that has this shape.
NamedOperand product_of(std::string_view name, Index rows, Index cols) {
  NamedOperand product{name, {}};
  product.operand.rows = rows;
  product.operand.cols = cols;
  return product;
}

void check_sided(std::string_view name, const Operand& a, const Operand& b, From from) {
  check_square(name, {"a", a});
  check_shapes(a.rows == (from == From::left ? b.rows : b.cols), name, {"a", a}, {"b", b});
}

/// Turns a level-3 call into the one that is run.
using Restate = Call (*)(Call call);

Call same_call(Call call) { return call; }

Decision mirrored_product(Context& ctx, std::string_view name, Symmetry symmetry, Number alpha,
                          Operand a, Operand b, Number beta, Operand c,
                          const SymmetricOptions& options, Restate restate) {
  const Admission admission(ctx, name, {{"a", a}, {"b", b}, output("c", c)});
  check_sided(name, a, b, options.from);
  check_same_shape(name, {"b", b}, {"c", c});
  const bool hermitian = symmetry == Symmetry::hermitian && is_complex(c.scalar);
  From from = options.from;
  Triangle triangle = options.triangle;
  if (c.order == Order::row_major) {
    std::tie(a, b, c) = std::tuple(transposed(a), transposed(b), transposed(c));
    from = flipped(from);
    triangle = flipped(triangle);
  }
  if (a.order == Order::row_major) {  // The same matrix, read from its other triangle.
    a = hermitian ? conjugated(transposed(a)) : transposed(a);
    triangle = flipped(triangle);
  }
  return run(ctx,
             restate({.routine = hermitian ? Routine::hemm : Routine::symm,
                      .scalar = c.scalar,
                      .from = from,
                      .triangle = triangle,
                      .m = c.rows,
                      .n = c.cols,
                      .alpha = alpha,
                      .beta = beta,
                      .a = matrix_of(a),
                      .b = matrix_of(b),
                      .c = storage_of(c)}),
             {.mode = options.mode});
}

Decision triangular_product(Context& ctx, std::string_view name, Action action, Number alpha,
                            Operand a, Operand b, const TriangularOptions& options,
                            Restate restate) {
  const Admission admission(ctx, name, {{"a", a}, output("b", b)});
  check_sided(name, a, b, options.from);
  From from = options.from;
  Triangle triangle = options.triangle;
  if (b.order == Order::row_major) {
    std::tie(a, b) = std::tuple(transposed(a), transposed(b));
    from = flipped(from);
    triangle = flipped(triangle);
  }
  const Taken square = take(a, any_form);
  return run(ctx,
             restate({.routine = action == Action::solve ? Routine::trsm : Routine::trmm,
                      .scalar = b.scalar,
                      .from = from,
                      .triangle = square.op == Transpose::none ? triangle : flipped(triangle),
                      .trans_a = square.op,
                      .diagonal = options.diagonal,
                      .m = b.rows,
                      .n = b.cols,
                      .alpha = alpha,
                      .a = square.storage,
                      .b = storage_of(b)}),
             {.mode = options.mode});
}

}  // namespace

Decision gemm(Context& ctx, Number alpha, Operand a, Operand b, Number beta, Operand c,
              const GemmOptions& options) {
  const Admission admission(ctx, "gemm", {{"a", a}, {"b", b}, output("c", c)});
  check_shapes(a.cols == b.rows, "gemm", {"a", a}, {"b", b});
  check_same_shape("gemm", product_of("a times b", a.rows, b.cols), {"c", c});
  if (c.order == Order::row_major) {
    std::tie(a, b, c) = std::tuple(transposed(b), transposed(a), transposed(c));
  }
  const Taken left = take(a, any_form);
  const Taken right = take(b, any_form);
  // Not every BLAS leaves a and b unread when alpha is 0.
  return run(ctx,
             {.scalar = c.scalar,
              .trans_a = left.op,
              .trans_b = right.op,
              .m = c.rows,
              .n = c.cols,
              .k = alpha == 0.0 ? 0 : a.cols,
              .alpha = alpha,
              .beta = beta,
              .a = left.storage,
              .b = right.storage,
              .c = storage_of(c)},
             {.mode = options.mode, .split = options.split});
}

Decision gemv(Context& ctx, Number alpha, Operand a, Operand x, Number beta, Operand y,
              const GemvOptions& options) {
  const Admission admission(ctx, "gemv", {{"a", a}, {"x", x}, output("y", y)});
  check_same_shape("gemv", product_of("a vector for a", a.cols, 1), {"x", x});
  check_same_shape("gemv", product_of("a times x", a.rows, 1), {"y", y});
  // BLAS's gemv would leave y unscaled, and has no form for a conjugate that is not transposed.
  if (alpha == 0.0 || is_empty(a) || (a.conjugated && a.order == Order::col_major)) {
    return gemm(ctx, alpha, a, x, beta, y, {options.mode});
  }
  const Taken matrix = take(a, any_form);
  const Operand stored = matrix.op == Transpose::none ? a : transposed(a);
  return run(ctx,
             {.routine = Routine::gemv,
              .scalar = a.scalar,
              .trans_a = matrix.op,
              .m = stored.rows,
              .n = stored.cols,
              .alpha = alpha,
              .beta = beta,
              .a = matrix.storage,
              .b = matrix_of(as_columns(x, false)),
              .c = matrix_of(as_columns(y, false))},
             {.mode = options.mode});
}

Decision symm(Context& ctx, Symmetry symmetry, Number alpha, Operand a, Operand b, Number beta,
              Operand c, const SymmetricOptions& options) {
  return mirrored_product(ctx, symmetry == Symmetry::hermitian ? "hemm" : "symm", symmetry, alpha,
                          a, b, beta, c, options, same_call);
}

Decision symv(Context& ctx, Symmetry symmetry, Number alpha, Operand a, Operand x, Number beta,
              Operand y, const SymvOptions& options) {
  const std::string_view name = symmetry == Symmetry::hermitian ? "hemv" : "symv";
  check_same_shape(name, product_of("a vector for a", a.cols, 1), {"x", x});
  return mirrored_product(ctx, name, symmetry, alpha, a, as_columns(x, false), beta,
                          as_columns(y, false), {options.triangle, From::left, options.mode},
                          as_level_2);
}

Decision rank_update(Context& ctx, Symmetry symmetry, Number alpha, Operand a,
                     std::optional<Operand> b, Number beta, Operand c,
                     const RankUpdateOptions& options) {
  const auto routine = [&](bool hermitian) {
    return b ? (hermitian ? Routine::her2k : Routine::syr2k)
             : (hermitian ? Routine::herk : Routine::syrk);
  };
  const std::string_view name = describe(routine(symmetry == Symmetry::hermitian)).name();
  Operand second = b.value_or(a);
  const Admission admission(ctx, name, {{"a", a}, {"b", second}, output("c", c)});
  check_square(name, {"c", c});
  check_shapes(a.rows == c.rows, name, {"a", a}, {"c", c});
  check_same_shape(name, {"a", a}, {"b", second});
  const bool hermitian = symmetry == Symmetry::hermitian && is_complex(c.scalar);
  Triangle triangle = options.triangle;
  if (c.order == Order::row_major) {
    c = transposed(c);
    triangle = flipped(triangle);
    if (hermitian) {
      std::tie(a, second, alpha) = std::tuple(conjugated(a), conjugated(second), std::conj(alpha));
    }
  }
  // BLAS applies one transpose to both.
  const bool alike = a.order == second.order && a.conjugated == second.conjugated;
  const Forms forms{.transpose = alike && !hermitian, .adjoint = alike && hermitian};
  const Taken left = take(a, forms);
  const Taken right = take(b ? second : Operand{}, forms);
  return run(ctx,
             {.routine = routine(hermitian),
              .scalar = c.scalar,
              .triangle = triangle,
              .trans_a = left.op,
              .n = c.rows,
              .k = a.cols,
              .alpha = alpha,
              .beta = beta,
              .a = left.storage,
              .b = right.storage,
              .c = storage_of(c)},
             {.mode = options.mode});
}

Decision triangular(Context& ctx, Action action, Number alpha, Operand a, Operand b,
                    const TriangularOptions& options) {
  return triangular_product(ctx, action == Action::solve ? "trsm" : "trmm", action, alpha, a, b,
                            options, same_call);
}

Decision trmv(Context& ctx, Action action, Operand a, Operand x, const TrmvOptions& options) {
  const std::string_view name = action == Action::solve ? "trsv" : "trmv";
  check_same_shape(name, product_of("a vector for a", a.cols, 1), {"x", x});
  return triangular_product(ctx, name, action, 1, a, as_columns(x, false),
                            {options.triangle, From::left, options.diagonal, options.mode},
                            as_level_2);
}

Decision gram(Context& ctx, Operand x, Operand weights, Operand c, const GramOptions& options) {
  const Admission admission(ctx, "gram", {{"x", x}, {"weights", weights}, output("c", c)});
  check_square("gram", {"c", c});
  check_shapes(x.cols == c.rows, "gram", {"x", x}, {"c", c});
  check_shapes(x.rows == weights.rows, "gram", {"x", x}, {"weights", weights});
  const int threads = threads_of(ctx);
  const host::Matrix typed_weights(x.rows, 1, c.scalar);
  with_scalar(c.scalar, [&]<class T>(T /*type*/) {
    std::copy_n(static_cast<const Real<T>*>(weights.data), x.rows, typed_weights.storage().as<T>());
  });
  // The routine gives p W pᴴ, for p = xᴴ. If p cannot be read in place its conjugate can, and that
  // gives the transpose of the result.
  Operand p = conjugated(transposed(x));
  const bool takes_conjugate = is_complex(x.scalar) ? p.conjugated != (p.order == Order::row_major)
                                                    : c.order == Order::row_major;
  Triangle triangle = options.triangle.value_or(Triangle::lower);
  const Operand whole = c.order == Order::row_major ? transposed(c) : c;
  if (takes_conjugate) {
    std::tie(p, c, triangle) = std::tuple(conjugated(p), transposed(c), flipped(triangle));
  }
  if (!options.triangle) {
    triangle = c.order == Order::col_major ? Triangle::lower : Triangle::upper;
  }
  const Taken panel = take(p, {.adjoint = true});
  engine::HostCopies mirroring;
  if (!options.triangle && c.rows > 1) {
    mirroring = {.bytes = bytes_in(c) / 2,
                 .after = [&] { api::mirror(whole, Triangle::lower, threads); }};
  }
  return run(ctx,
             {.routine = Routine::gram,
              .scalar = c.scalar,
              .triangle = triangle,
              .trans_a = panel.op,
              .n = c.rows,
              .k = x.rows,
              .a = panel.storage,
              .b = typed_weights.storage(),
              .c = matrix_of(c)},
             {.mode = options.mode, .copies = &mirroring});
}

}  // namespace breakeven::detail

// Scaling, sums and dot products are products with a 1 x 1 matrix, or into one.
#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "basics/formatted.hpp"

#include <breakeven/vectors.hpp>

#include <climits>

namespace breakeven::detail {
namespace {

using namespace api;

/// A 1 x 1 matrix of the call's type.
class Cell {
 public:
  Cell(Number value, const Operand& like) : matrix_(1, 1, like.scalar) {
    view_ = view_of(matrix_, like);
    view_.rows = view_.cols = 1;
    with_scalar(like.scalar,
                [&]<class T>(T /*type*/) { *matrix_.storage().as<T>() = narrow<T>(value); });
  }

  [[nodiscard]] const Operand& view() const { return view_; }

  [[nodiscard]] Number value() const {
    return with_scalar(view_.scalar,
                       [&]<class T>(T /*type*/) -> Number { return *matrix_.storage().as<T>(); });
  }

 private:
  host::Matrix matrix_;
  Operand view_;
};

bool has_no_gaps(const Operand& x) {
  return x.order == Order::col_major && x.step == 1 && x.ld == x.rows && x.rows * x.cols <= INT_MAX;
}

Operand column_of(Operand x, Index col) {
  const Index pitch = x.order == Order::col_major ? x.ld : x.step;
  x.data = static_cast<std::byte*>(x.data) + col * pitch * element_bytes(x.scalar);
  x.cols = 1;
  x.step = x.order == Order::col_major ? x.step : 1;
  return x;
}

/// Calls `step` on pairs of columns, as few as cover both operands.
template <class Step>
Decision by_columns(Operand x, Operand y, const Step& step) {
  if (y.rows == 1 || (y.cols != 1 && y.order == Order::row_major)) {
    x = transposed(x);
    y = transposed(y);
  }
  if (has_no_gaps(x) && has_no_gaps(y) && !is_empty(y)) {
    x.rows = x.ld = y.rows = y.ld = y.rows * y.cols;
    x.cols = y.cols = 1;
  }
  Decision last{.reason = Reason::trivial};
  for (Index col = 0; col < y.cols && y.rows > 0; ++col) {
    last = step(column_of(x, col), column_of(y, col));
  }
  return last;
}

}  // namespace

Decision scale(Context& ctx, Number alpha, Operand x, const VectorOptions& options) {
  const Admission admission(ctx, "scale", {output("x", x)});
  const Cell factor(alpha, x);
  return by_columns(x, x, [&](const Operand& column, const Operand& /*same*/) {
    return triangular(ctx, Action::multiply, 1, factor.view(), column,
                      {.from = From::right, .mode = options.mode});
  });
}

Decision axpy(Context& ctx, Number alpha, Operand x, Operand y, const VectorOptions& options) {
  const Admission admission(ctx, "axpy", {{"x", x}, output("y", y)});
  check_same_shape("axpy", {"x", x}, {"y", y});
  const Cell factor(alpha, y);
  return by_columns(x, y, [&](const Operand& from, const Operand& to) {
    return gemv(ctx, alpha == 0.0 ? 0 : 1, from, factor.view(), 1, to, {options.mode});
  });
}

Number dot(Context& ctx, Operand x, Operand y, const VectorOptions& options) {
  const Admission admission(ctx, "dot", {{"x", x}, {"y", y}});
  check_same_shape("dot", {"x", x}, {"y", y});
  const Cell sum(0, y);
  by_columns(x, y, [&](const Operand& left, const Operand& right) {
    return gemv(ctx, 1, conjugated(transposed(left)), right, sum.value() == 0.0 ? 0 : 1, sum.view(),
                {options.mode});
  });
  return sum.value();
}

Decision column_norms(Context& ctx, std::string_view operation, Operand a, Operand norms,
                      const VectorOptions& options) {
  const Admission admission(ctx, operation, {{"a", a}, output("norms", norms)});
  if (norms.rows != a.cols) {
    throw InvalidArgument(
        formatted("{}: there are {} norms, but room for {}", operation, a.cols, norms.rows));
  }
  a.conjugated = false;
  const Taken matrix = take(a, {.transpose = true});
  const Operand stored = matrix.op == Transpose::none ? a : transposed(a);
  const host::Matrix found(a.cols, 1, a.scalar);
  const Call call{.routine = Routine::norms,
                  .scalar = a.scalar,
                  .trans_a = matrix.op,
                  .m = stored.rows,
                  .n = stored.cols,
                  .a = matrix.storage,
                  .c = found.storage()};
  const Decision decision = ContextAccess::router(ctx).run(call, {.mode = options.mode}).decision;
  with_scalar(a.scalar, [&]<class T>(T /*type*/) {
    std::transform(call.c.as<T>(), call.c.as<T>() + a.cols, static_cast<Real<T>*>(norms.data),
                   [](T norm) { return std::real(norm); });
  });
  return decision;
}

}  // namespace breakeven::detail

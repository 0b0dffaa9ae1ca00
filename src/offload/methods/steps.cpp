#include "offload/methods/steps.hpp"

#include "routines/stages.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace breakeven::offload {
namespace {

/// The square root of the least normal number, which is about the inverse of that of the largest.
double root_of_least(ScalarType scalar) {
  return std::sqrt(is_single(scalar) ? std::numeric_limits<float>::min()
                                     : std::numeric_limits<double>::min());
}

}  // namespace

void require_moderate(double magnitude, ScalarType scalar) {
  const double least = root_of_least(scalar) / epsilon(scalar);
  if (magnitude < least || magnitude > 1 / least) {
    throw Unusual{Redo::extreme_scale};
  }
}

DeviceMatrix load_tall(Workbench& bench, const Call& call) {
  const DeviceMatrix a = bench.matrix(call.m, call.n);
  require_moderate(bench.load(call.a, a), call.scalar);
  return call.m < call.n ? copy_of(bench, a, Transpose::adjoint) : a;
}

DeviceMatrix copy_of(Workbench& bench, const DeviceMatrix& matrix, Transpose op) {
  const Access shape = specs::input(matrix.rows, matrix.cols, op);
  const DeviceMatrix result = bench.matrix(shape.rows, shape.cols);
  bench.copy(matrix, result, op);
  return result;
}

DeviceMatrix product(Workbench& bench, const DeviceMatrix& a, Transpose op, const DeviceMatrix& b) {
  const DeviceMatrix c = bench.matrix(op == Transpose::none ? a.rows : a.cols, b.cols);
  bench.launch({.routine = Routine::gemm,
                .trans_a = op,
                .m = c.rows,
                .n = c.cols,
                .k = b.rows,
                .a = a.storage,
                .b = b.storage,
                .c = c.storage});
  return c;
}

DeviceMatrix product(Workbench& bench, const DeviceMatrix& a, Triangle triangle,
                     const DeviceMatrix& b) {
  const DeviceMatrix c = bench.matrix(b.rows, b.cols);
  bench.launch({.routine = is_complex(bench.scalar()) ? Routine::hemm : Routine::symm,
                .triangle = triangle,
                .m = c.rows,
                .n = c.cols,
                .a = a.storage,
                .b = b.storage,
                .c = c.storage});
  return c;
}

void apply(Workbench& bench, Routine routine, const Triangular& factor, const DeviceMatrix& b,
           From from) {
  bench.launch({.routine = routine,
                .from = from,
                .triangle = factor.triangle,
                .trans_a = factor.op,
                .m = b.rows,
                .n = b.cols,
                .a = factor.matrix.storage,
                .b = b.storage});
}

Reflectors factor_qr(Workbench& bench, const DeviceMatrix& a) {
  const Reflectors qr{a, bench.matrix(std::min(a.rows, a.cols), 1)};
  bench.launch(
      {.routine = Routine::geqrf, .m = a.rows, .n = a.cols, .a = a.storage, .tau = qr.tau.storage});
  bench.require_success(a);
  return qr;
}

void require_long_columns(Workbench& bench, const Reflectors& qr) {
  const double least = root_of_least(bench.scalar()) / std::sqrt(epsilon(bench.scalar()));
  if (std::ranges::any_of(bench.read(qr.factors.diagonal()),
                          [&](std::complex<double> length) { return std::abs(length) < least; })) {
    throw Unusual{Redo::extreme_scale};
  }
}

// A product with the identity is exact, and is how the vendor's libraries can copy a triangle.
DeviceMatrix upper_factor(Workbench& bench, const Reflectors& qr, Index rows) {
  const Index order = qr.tau.rows;
  const DeviceMatrix r = bench.identity(rows, qr.factors.cols);
  apply(bench, Routine::trmm, {qr.factors}, r.corner(order, order));
  if (const Range rest{order, r.cols}; !rest.empty()) {
    bench.copy(qr.factors.block({0, order}, rest), r.block({0, order}, rest));
  }
  return r;
}

DeviceMatrix form_q(Workbench& bench, const Reflectors& qr, Index cols) {
  const DeviceMatrix q = qr.factors.corner(qr.factors.rows, cols);
  bench.launch({.routine = Routine::orgqr,
                .m = q.rows,
                .n = q.cols,
                .k = qr.tau.rows,
                .a = q.storage,
                .tau = qr.tau.storage});
  return q;
}

void apply_q(Workbench& bench, const Reflectors& qr, Transpose op, const DeviceMatrix& c,
             From from) {
  bench.launch({.routine = Routine::ormqr,
                .from = from,
                .trans_a = op == Transpose::none ? op : adjoint_for(bench.scalar()),
                .m = c.rows,
                .n = c.cols,
                .k = qr.tau.rows,
                .a = qr.factors.storage,
                .c = c.storage,
                .tau = qr.tau.storage});
}

}  // namespace breakeven::offload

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

LoadedTriangle load_triangle(Workbench& bench, const Call& call, Storage from, Transpose mirror) {
  const DeviceMatrix a = bench.zeros(call.n, call.n);
  double largest = bench.load(from, a, part_of(call.triangle));
  if (is_complex(call.scalar) && mirror == Transpose::adjoint) {
    Numbers diagonal(static_cast<std::size_t>(call.n));
    with_scalar(call.scalar, [&]<class T>(T /*type*/) {
      for (Index i = 0; i < call.n; ++i) {
        diagonal[i] = std::real(from.as<T>()[i + i * from.ld]);
      }
    });
    bench.write(diagonal, a.diagonal());
    largest = bench.largest_magnitude(a);
  }
  require_moderate(largest, call.scalar);
  return {a, largest};
}

DeviceMatrix mirrored(Workbench& bench, const DeviceMatrix& triangle, Transpose mirror) {
  const DeviceMatrix whole = bench.matrix(triangle.rows, triangle.cols);
  bench.add_mirror(triangle, whole, mirror, 1);
  bench.copy(triangle.diagonal(), whole.diagonal());
  return whole;
}

DeviceMatrix diagonal_matrix(Workbench& bench, const Numbers& diagonal) {
  const DeviceMatrix result = bench.zeros(std::ssize(diagonal), std::ssize(diagonal));
  bench.write(diagonal, result.diagonal());
  return result;
}

DeviceMatrix tridiagonal_matrix(Workbench& bench, const Numbers& below, const Numbers& diagonal,
                                const Numbers& above) {
  const DeviceMatrix result = diagonal_matrix(bench, diagonal);
  if (result.rows > 1) {
    bench.write(below, result.off_diagonal(Triangle::lower));
    bench.write(above, result.off_diagonal(Triangle::upper));
  }
  return result;
}

DeviceMatrix copy_of(Workbench& bench, const DeviceMatrix& matrix, Transpose op) {
  const Access shape = specs::input(matrix.rows, matrix.cols, op);
  const DeviceMatrix result = bench.matrix(shape.rows, shape.cols);
  bench.copy(matrix, result, op);
  return result;
}

void multiply_into(Workbench& bench, const Term& a, const Term& b, const DeviceMatrix& c,
                   double beta, double alpha) {
  bench.launch({.routine = Routine::gemm,
                .trans_a = a.op,
                .trans_b = b.op,
                .m = c.rows,
                .n = c.cols,
                .k = a.op == Transpose::none ? a.matrix.cols : a.matrix.rows,
                .alpha = alpha,
                .beta = beta,
                .a = a.matrix.storage,
                .b = b.matrix.storage,
                .c = c.storage});
}

DeviceMatrix product(Workbench& bench, const DeviceMatrix& a, Transpose op, const DeviceMatrix& b) {
  const DeviceMatrix c = bench.matrix(op == Transpose::none ? a.rows : a.cols, b.cols);
  multiply_into(bench, {a, op}, {b}, c);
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
                .diagonal = factor.diagonal,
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

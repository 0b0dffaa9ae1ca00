#include "host/decompose.hpp"

#include "host/matrix.hpp"
#include "host/qr.hpp"
#include "routines/routines.hpp"

#include <atomic>
#include <cmath>

namespace breakeven::host {
namespace {

bool is_finite(Storage matrix, const Access& access, ScalarType scalar, int threads) {
  std::atomic<bool> finite = true;
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    for_each_part(access.cols, access.elements() * sizeof(T), threads, [&](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        const Range rows = rows_in(access.part, access.rows, j);
        const T* column = matrix.as<T>() + j * matrix.ld;
        if (!std::all_of(column + rows.begin, column + rows.end, [](T value) {
              return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
            })) {
          finite = false;
        }
      }
    });
  });
  return finite;
}

}  // namespace

Index decompose_preserving(const Executor& executor, const Call& call) {
  const auto [a, b, c] = accesses(call).of_matrices();
  const int threads = executor.threads();
  if (!is_finite(call.a, a, call.scalar, threads)) {
    return non_finite_a;
  }
  if (b.read && !is_finite(call.b, b, call.scalar, threads)) {
    return non_finite_b;
  }
  if (is_iterated(call) && c.read && !is_finite(call.c, c, call.scalar, threads)) {
    return non_finite_c;
  }
  Call destructive = call;
  destructive.inputs = Inputs::as_lapack;
  if (spec_of(call).arguments.empty()) {  // Our own routines spoil no input.
    return executor.run(destructive);
  }
  if (a.elements() == 0) {
    if (has(call, Trait::singular_values) && has(call, Trait::spectral)) {
      set_identity(call.b, b.rows, b.cols, call.scalar);
      set_identity(call.c, c.rows, c.cols, call.scalar);
    }
    return 0;
  }
  const bool becomes_vectors = has(call, Trait::vectors_replace_input) && c.used();
  const Matrix scratch = becomes_vectors ? Matrix() : Matrix(a.rows, a.cols, call.scalar);
  destructive.a = becomes_vectors ? call.c : scratch.storage();
  copy(call.a, destructive.a, {a.rows, a.cols, call.scalar, a.part}, threads);
  const bool spoils_b = !b.written && accesses(destructive).b.written;
  const Matrix metric = spoils_b ? Matrix(b.rows, b.cols, call.scalar) : Matrix();
  if (spoils_b) {
    destructive.b = metric.storage();
    copy(call.b, destructive.b, {b.rows, b.cols, call.scalar, b.part}, threads);
  }
  const Index info = executor.run(destructive);
  if (!uses(call, Method::qr_solve) || info < 0) {
    return info;
  }
  const auto dependent =
      first_dependent(destructive.a, call.m < call.n ? Triangle::lower : Triangle::upper,
                      std::min(call.m, call.n), std::max(call.m, call.n), call.scalar);
  return dependent ? *dependent + 1 : info;
}

}  // namespace breakeven::host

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
    parallel_for(access.cols, access.elements() * sizeof(T), threads, [&](Range cols) {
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

void set_identity(Storage matrix, const Access& access, ScalarType scalar) {
  with_scalar(scalar, [&]<class T>(T zero) {
    for (Index j = 0; j < access.cols; ++j) {
      std::fill_n(matrix.as<T>() + j * matrix.ld, access.rows, zero);
      matrix.as<T>()[j + j * matrix.ld] = 1;
    }
  });
}

}  // namespace

Index decompose_preserving(const Executor& executor, const Call& call) {
  const Description& routine = describe(call.routine);
  const auto [a, b, c] = accesses(call);
  const int threads = executor.threads();
  if (!is_finite(call.a, a, call.scalar, threads)) {
    return non_finite_a;
  }
  if (b.read && !is_finite(call.b, b, call.scalar, threads)) {
    return non_finite_b;
  }
  if (call.routine == Routine::qr) {
    return executor.run(call);
  }
  if (a.elements() == 0) {
    if (routine.decomposition == Decomposition::svd) {
      set_identity(call.b, b, call.scalar);
      set_identity(call.c, c, call.scalar);
    }
    return 0;
  }
  const bool becomes_vectors = call.routine == Routine::syevd;
  const Matrix scratch = becomes_vectors ? Matrix() : Matrix(a.rows, a.cols, call.scalar);
  Call destructive = call;
  destructive.a = becomes_vectors ? call.c : scratch.storage();
  copy(call.a, destructive.a, {a.rows, a.cols, call.scalar, a.part}, threads);
  const Index info = executor.run(destructive);
  if (call.routine != Routine::gels || info < 0) {
    return info;
  }
  const auto dependent =
      first_dependent(destructive.a, call.m < call.n ? Triangle::lower : Triangle::upper,
                      std::min(call.m, call.n), std::max(call.m, call.n), call.scalar);
  return dependent ? *dependent + 1 : info;
}

}  // namespace breakeven::host

#include "host/gram.hpp"

#include "host/matrix.hpp"
#include "routines/stages.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace breakeven::host {
namespace {

/// Copies the scaled `rows` of x into `panel`, which is laid out as x is.
template <class T>
void gather(const Call& call, const std::vector<Index>& rows, Storage panel, int threads) {
  const auto count = static_cast<Index>(rows.size());
  std::vector<Real<T>> scales(rows.size());
  std::ranges::transform(rows, scales.begin(), [&](Index row) {
    return std::sqrt(std::abs(std::real(call.b.as<T>()[row])));
  });
  const bool rows_are_columns = call.trans_a == Transpose::none;
  const double bytes = static_cast<double>(count * call.n) * sizeof(T);
  for_each_part(rows_are_columns ? count : call.n, bytes, threads, [&](Range columns) {
    for (Index j = columns.begin; j < columns.end; ++j) {
      T* to = panel.as<T>() + j * panel.ld;
      if (rows_are_columns) {
        const T* from = call.a.as<T>() + rows[j] * call.a.ld;
        std::transform(from, from + call.n, to, [&](T value) { return value * scales[j]; });
      } else {
        const T* from = call.a.as<T>() + j * call.a.ld;
        std::ranges::transform(rows, scales, to, [&](Index i, Real<T> s) { return from[i] * s; });
      }
    }
  });
}

template <class T>
void gram_as(const Executor& executor, const Call& call) {
  constexpr Index panel_bytes = Index{64} << 20;
  const Index row_bytes = std::max<Index>(call.n, 1) * element_bytes(call.scalar);
  const Index depth = std::min(std::max<Index>(panel_bytes / row_bytes, 256), call.k);
  const Matrix panel = call.trans_a == Transpose::none ? Matrix(call.n, depth, call.scalar)
                                                       : Matrix(depth, call.n, call.scalar);
  Call update = call;
  update.routine = hermitian_update(call.scalar);
  update.a = panel.storage();
  update.b = {};
  Index begin = 0;
  do {
    for (const bool negative : {false, true}) {
      std::vector<Index> rows;
      for (Index i = begin; i < std::min(begin + depth, call.k); ++i) {
        if (std::isless(std::real(call.b.as<T>()[i]), 0) == negative) {
          rows.push_back(i);
        }
      }
      gather<T>(call, rows, update.a, executor.threads());
      update.k = static_cast<Index>(rows.size());
      update.alpha = negative ? -1 : 1;
      executor.run(update);
      update.beta = 1;
    }
    begin += depth;
  } while (begin < call.k);
}

}  // namespace

void gram(const Executor& executor, const Call& call) {
  with_scalar(call.scalar, [&]<class T>(T /*type*/) { gram_as<T>(executor, call); });
}

}  // namespace breakeven::host

#include "host/norms.hpp"

#include "host/matrix.hpp"
#include "routines/sum_of_squares.hpp"

#include <algorithm>
#include <array>

namespace breakeven::host {
namespace {

/// The norms of rows are summed in bands, so that each column is read in one run.
constexpr Index band = 256;

template <class T>
void find_some(const Call& call, Range vectors) {
  const bool of_columns = call.trans_a == Transpose::none;
  const Range rows = of_columns ? Range{0, call.m} : vectors;
  const Range cols = of_columns ? vectors : Range{0, call.n};
  std::array<SumOfSquares, band> sums{};
  for (Index j = cols.begin; j < cols.end; ++j) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      const T value = call.a.as<T>()[i + j * call.a.ld];
      SumOfSquares& sum = sums[(of_columns ? j : i) - vectors.begin];
      sum.add(std::real(value));
      if constexpr (!std::is_floating_point_v<T>) {
        sum.add(std::imag(value));
      }
    }
  }
  for (Index i = 0; i < vectors.size(); ++i) {
    call.c.as<T>()[vectors.begin + i] = narrow<T>(sums[i].root());
  }
}

}  // namespace

void find_norms(const Call& call, int threads) {
  const double bytes = static_cast<double>(call.m) * static_cast<double>(call.n) *
                       static_cast<double>(element_bytes(call.scalar));
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    const Index count = call.trans_a == Transpose::none ? call.n : call.m;
    for_each_part(count, bytes, threads, [&](Range part) {
      for (Index first = part.begin; first < part.end; first += band) {
        find_some<T>(call, {first, std::min(first + band, part.end)});
      }
    });
  });
}

}  // namespace breakeven::host

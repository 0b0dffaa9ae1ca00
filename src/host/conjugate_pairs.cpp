#include "host/conjugate_pairs.hpp"

#include "host/matrix.hpp"
#include "routines/access.hpp"

namespace breakeven::host {
namespace {

template <class R>
std::complex<R> element_of(const Call& geev, Index row, Index col) {
  const R* at = geev.c.as<R>() + row + col * geev.c.ld;
  const R imaginary = geev.extra.as<R>()[col];
  if (imaginary == 0) {
    return *at;
  }
  return imaginary > 0 ? std::complex(*at, at[geev.c.ld]) : std::complex(at[-geev.c.ld], -*at);
}

// A few columns advance together, which suits either layout.
template <class R>
void unpack(const Call& geev, Storage to, Range cols) {
  constexpr Index together = 8;
  const auto [row_step, col_step] =
      to.turned ? std::pair{to.ld, to.step} : std::pair{to.step, to.ld};
  for (Index first = cols.begin; first < cols.end; first += together) {
    for (Index i = 0; i < geev.n; ++i) {
      for (Index j = first; j < std::min(first + together, cols.end); ++j) {
        const std::complex<R> value = element_of<R>(geev, i, j);
        to.as<std::complex<R>>()[i * row_step + j * col_step] =
            to.conjugated ? std::conj(value) : value;
      }
    }
  }
}

}  // namespace

void unpack_vectors(const Call& geev, Storage to, int threads) {
  const double bytes =
      2 * Access{geev.n, geev.n}.elements() * static_cast<double>(element_bytes(geev.scalar));
  for_each_part(geev.n, bytes, threads, [&](Range cols) {
    (is_single(geev.scalar) ? unpack<float> : unpack<double>)(geev, to, cols);
  });
}

}  // namespace breakeven::host

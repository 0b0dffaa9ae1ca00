#include "offload/trials.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace breakeven::offload {
namespace {

using Wide = std::complex<long double>;

/// Numbers whose parts are between 1 and 2, so that their errors add up.
template <class T>
std::vector<T> random_numbers(Index count) {
  std::mt19937_64 engine(static_cast<std::uint64_t>(count));
  std::uniform_real_distribution<double> part(1, 2);
  std::vector<T> numbers(static_cast<std::size_t>(count));
  std::ranges::generate(numbers, [&] { return narrow<T>({part(engine), part(engine)}); });
  return numbers;
}

/// The powers of two that scale the first term of each sum and its others, in each factor.
struct Scales {
  double first_a, others_a, first_b, others_b;
};

/// Whether some elements of aᵀ b are within the bound of a native product.
template <class T>
bool multiplies_within_bound(ScalarType scalar, Index terms, Scales scales, const TryCall& run) {
  constexpr Index lines = 1024;
  std::vector<T> a = random_numbers<T>(terms * lines);
  std::vector<T> b(a.rbegin(), a.rend());
  std::vector<T> c(lines * lines);
  for (Index i = 0; i < terms * lines; ++i) {
    a[i] *= narrow<T>(i % terms == 0 ? scales.first_a : scales.others_a);
    b[i] *= narrow<T>(i % terms == 0 ? scales.first_b : scales.others_b);
  }
  bool is_sound = run({.scalar = scalar,
                       .trans_a = Transpose::transpose,
                       .m = lines,
                       .n = lines,
                       .k = terms,
                       .a = storage_of(a.data(), terms),
                       .b = storage_of(b.data(), terms),
                       .c = storage_of(c.data(), lines),
                       .method = Method::emulated});
  for (Index entry = 0; entry < lines * lines && is_sound; entry += 4 * lines + 5) {
    Wide sum = 0;
    long double magnitudes = 0;
    for (Index term = 0; term < terms; ++term) {
      const Wide product =
          Wide(a[term + entry % lines * terms]) * Wide(b[term + entry / lines * terms]);
      sum += product;
      magnitudes += std::abs(product);
    }
    is_sound = std::abs(Wide(c[entry]) - sum) <= terms * magnitudes * epsilon(scalar);
  }
  return is_sound;
}

template <class T>
bool emulates_soundly(ScalarType scalar, const TryCall& run) {
  constexpr std::array<Scales, 4> hard{{
      {1, 1, 1, 1},
      {1, 0x1p-50, 1, 1},              // Terms that reach only the last bits.
      {0x1p9, 0x1p-9, 0x1p-9, 0x1p9},  // Large numbers that meet small ones.
      {0x1p70, 1, 0, 1},               // A huge one that meets a zero.
  }};
  // Short sums have the tightest bound, but a library may treat long ones another way.
  return std::ranges::all_of(hard, [&](Scales scales) {
    return multiplies_within_bound<T>(scalar, 48, scales, run) &&
           multiplies_within_bound<T>(scalar, 256, scales, run);
  });
}

/// Whether a system whose diagonal is mostly zero, which needs pivots of both sizes and many
/// interchanges, is solved with a small backward error.
template <class T>
bool solves_hermitian(ScalarType scalar, Triangle triangle, const TryCall& run) {
  constexpr Index n = 300;
  std::vector<T> a = random_numbers<T>(n * n);
  for (Index j = 0; j < n; ++j) {
    a[j + j * n] = narrow<T>(j % 3 == 0 ? 4 : 0);
    for (Index i = j + 1; i < n; ++i) {
      a[i + j * n] -= narrow<T>({1.5, 1.5});
      a[j + i * n] = conjugate(a[i + j * n]);
    }
  }
  std::vector<T> factors = a;
  std::vector<T> x = random_numbers<T>(n);
  const std::vector<Wide> b(x.begin(), x.end());
  std::vector<Index> pivots(n);
  bool is_sound = run({.routine = Routine::hesv,
                       .scalar = scalar,
                       .triangle = triangle,
                       .n = n,
                       .k = 1,
                       .a = storage_of(factors.data(), n),
                       .b = storage_of(x.data(), n),
                       .pivots = {pivots.data()},
                       .method = Method::bunch_kaufman_hermitian});
  for (Index i = 0; i < n && is_sound; ++i) {
    Wide residual = b[i];
    long double magnitudes = 0;
    for (Index j = 0; j < n; ++j) {
      const Wide product = Wide(a[i + j * n]) * Wide(x[j]);
      residual -= product;
      magnitudes += std::abs(product);
    }
    is_sound = std::abs(residual) <= n * magnitudes * epsilon(scalar);
  }
  return is_sound;
}

}  // namespace

bool passes_trial(Method method, ScalarType scalar, const TryCall& run) {
  return with_scalar(scalar, [&]<class T>(T /*type*/) {
    return method == Method::emulated ? emulates_soundly<T>(scalar, run)
                                      : solves_hermitian<T>(scalar, Triangle::lower, run) &&
                                            solves_hermitian<T>(scalar, Triangle::upper, run);
  });
}

}  // namespace breakeven::offload

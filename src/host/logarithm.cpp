#include "host/logarithm.hpp"

#include <cmath>

namespace breakeven::host {
namespace {

/// A root costs as much as a hundred products, so the series may be a long one. This lets the
/// eigenvalues of z reach 3/4, and so those of its matrix lie between 1/7 and 7.
bool has_small_powers(const Dense& z) {
  Dense power = z;
  for (int squarings = 0; squarings < 4; ++squarings) {
    power = power * power;
  }
  return norm(power) <= 0.01;
}

Dense inverse_tanh(const Dense& z) {
  constexpr int last_power = 255;
  const double negligible = epsilon(z.scalar()) * norm(z) / 4;
  const Dense square = z * z;
  Dense term = z * square;
  // The first term is added last, so that it is rounded once.
  Dense rest = (1.0 / 3) * term;
  for (int power = 5; power <= last_power && norm(term) > negligible * power; power += 2) {
    term = term * square;
    rest = rest + (1.0 / power) * term;
  }
  return z + rest;
}

}  // namespace

Dense Logarithm::whole() const {
  return std::ldexp(1, roots) * reduced + std::log(scale) * identity_like(reduced);
}

std::optional<Logarithm> logarithm(const Dense& a, const std::function<Dense(const Dense&)>& root) {
  constexpr int most_roots = 64;
  // A power of two that centres the spectrum on 1 saves roots, and rounds nothing.
  const double centre = std::sqrt(norm(a)) / std::sqrt(norm(inverse(a)));
  const double scale = std::isnormal(centre) ? std::exp2(std::round(std::log2(centre))) : 1;
  const Dense one = identity_like(a);
  Dense x = (1 / scale) * a;
  for (int roots = 0; roots < most_roots; ++roots) {
    if (const Dense z = solve(x + one, x - one); has_small_powers(z)) {
      return Logarithm{2 * inverse_tanh(z), roots, scale};
    }
    x = root(x);
  }
  return std::nullopt;
}

}  // namespace breakeven::host

#pragma once

#include "host/algebra.hpp"

#include <functional>
#include <optional>

// The principal logarithm, written once for both sides.
namespace breakeven::host {

/// Of a matrix a: log(a) = log(scale) + 2^roots reduced.
struct Logarithm {
  Dense reduced;
  int roots = 0;
  double scale = 1;

  [[nodiscard]] Dense whole() const;
};

/// It takes square roots until the series of 2 atanh((x - 1) / (x + 1)) converges quickly. Empty if
/// it never does.
std::optional<Logarithm> logarithm(const Dense& a, const std::function<Dense(const Dense&)>& root);

}  // namespace breakeven::host

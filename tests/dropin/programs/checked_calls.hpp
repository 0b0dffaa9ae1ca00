#pragma once

#include "blas.hpp"
#include "square.hpp"

#include <stdexcept>
#include <string>

/// Makes one call of order `n` and returns its result. Throws if that is wrong. The products add
/// to their output, so that work done twice shows.
inline Square checked_call(const std::string& routine, int n) {
  Square a = Square::definite(n, 1);
  Square b = Square::random(n, 2);
  Square result = Square::filled(n, 1);
  const int ld = a.ld;
  bool is_right = false;
  if (routine == "dgemm") {
    dgemm_("N", "N", &n, &n, &n, &one, a.data(), &ld, b.data(), &ld, &one, result.data(), &ld);
    is_right = is_product(result, a, b, 1);
  } else if (routine == "cblas_dgemm") {
    constexpr int row_major = 101;
    constexpr int as_is = 111;
    cblas_dgemm(row_major, as_is, as_is, n, n, n, 1, b.data(), ld, a.data(), ld, 1, result.data(),
                ld);
    is_right = is_product(result, a, b, 1);
  } else if (routine == "dsyrk") {
    dsyrk_("L", "N", &n, &n, &one, a.data(), &ld, &one, result.data(), &ld);
    result.for_each([&](int i, int j) { result(i, j) = result(std::max(i, j), std::min(i, j)); });
    is_right = is_product(result, a, a, 1);
  } else if (routine == "dtrsm") {
    result = b;
    dtrsm_("L", "L", "N", "N", &n, &n, &one, a.data(), &ld, result.data(), &ld);
    a.for_each([&](int i, int j) { a(i, j) = i < j ? 0 : a(i, j); });
    is_right = is_product(b, a, result);
  } else if (routine == "dlauum") {
    a.for_each([&](int i, int j) { a(i, j) = i < j ? 0 : a(i, j); });
    b.for_each([&](int i, int j) { b(i, j) = a(j, i); });
    result = a;
    int info = -1;
    dlauum_("L", &n, result.data(), &ld, &info, 1);
    result.for_each([&](int i, int j) { result(i, j) = i < j ? result(j, i) : result(i, j); });
    is_right = info == 0 && is_product(result, b, a);
  } else if (routine == "dgesv" || routine == "dposv") {
    Square factors = a;
    std::vector<int> pivots(n);
    int info = -1;
    result = b;
    if (routine == "dgesv") {
      dgesv_(&n, &n, factors.data(), &ld, pivots.data(), result.data(), &ld, &info);
    } else {
      dposv_("L", &n, &n, factors.data(), &ld, result.data(), &ld, &info);
    }
    is_right = info == 0 && is_product(b, a, result);
  }
  if (!is_right) {
    throw std::runtime_error(routine + " gave a wrong result");
  }
  return result;
}

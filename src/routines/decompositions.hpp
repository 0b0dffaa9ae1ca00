#pragma once

#include "routines/description.hpp"

#include <algorithm>

// The operands and flops of QR, least squares, eigenvalues and the SVD. An input that LAPACK
// destroys counts as only read, since nothing in particular has to be left in it. The flops of the
// iterative methods are the textbook's, and serve only to order calls by their cost.
namespace breakeven {

/// How many columns are wanted of an orthogonal factor of this order, for an m x n matrix.
constexpr Index vector_count(const Call& call, Vectors vectors, Index order) {
  return vectors == Vectors::none ? 0 : vectors == Vectors::full ? order : std::min(call.m, call.n);
}

namespace descriptions {

constexpr Access output(Index rows, Index cols) {
  return rows == 0 || cols == 0 ? Access{} : overwritten(input(rows, cols), false);
}

constexpr Accesses ormqr(const Call& c) {
  return {input(c.from == From::left ? c.m : c.n, c.k), Access{}, overwritten(input(c.m, c.n))};
}

constexpr Accesses qr(const Call& c) {
  const Index rows = c.left == Vectors::full ? c.m : std::min(c.m, c.n);
  return {input(c.m, c.n), output(c.m, vector_count(c, c.left, c.m)), output(rows, c.n)};
}

constexpr Accesses gelsd(const Call& c) {
  return {input(c.m, c.n), overwritten(input(std::max(c.m, c.n), c.k))};
}

constexpr Accesses gels(const Call& c) {
  Accesses access = gelsd(c);
  access[0].written = !c.keeps_a;
  return access;
}

template <bool WithVectors>
constexpr Accesses eigen(const Call& c) {
  return {triangle(c.n, c), Access{}, output(c.n, WithVectors ? c.n : 0)};
}

constexpr Accesses syevr(const Call& c) { return {triangle(c.n, c), Access{}, output(c.n, c.k)}; }

template <bool WithVectors>
constexpr Accesses sygvd(const Call& c) {
  Accesses access = eigen<WithVectors>(c);
  access[1] = overwritten(triangle(c.n, c));
  return access;
}

template <bool WithVectors>
constexpr Accesses svd(const Call& c) {
  return {input(c.m, c.n), output(c.m, WithVectors ? vector_count(c, c.left, c.m) : 0),
          output(WithVectors ? vector_count(c, c.right, c.n) : 0, c.n)};
}

constexpr double geqrf_flops(const Call& call) {
  const Sizes s(call);
  return 2 * s.least * s.least * (s.most - s.least / 3);
}

constexpr double forming_flops(double m, double n, double k) {
  return k * (4 * m * n - 2 * (m + n) * k + 4 * k * k / 3);
}

constexpr double orgqr_flops(const Call& call) {
  const Sizes s(call);
  return forming_flops(s.m, s.n, s.k);
}

constexpr double ormqr_flops(const Call& call) {
  const Sizes s(call);
  return 2 * s.k * (2 * s.m * s.n - s.k * (call.from == From::left ? s.n : s.m));
}

constexpr double qr_flops(const Call& call) {
  const Sizes s(call);
  const auto cols = static_cast<double>(vector_count(call, call.left, call.m));
  return geqrf_flops(call) + forming_flops(s.m, cols, std::min(s.least, cols));
}

constexpr double gels_flops(const Call& call) {
  const Sizes s(call);
  return geqrf_flops(call) + s.k * s.least * (4 * s.most - s.least);
}

constexpr double gelsd_flops(const Call& call) {
  const Sizes s(call);
  return s.least * (2 * s.most * (s.least + 2 * s.k) + s.least * (11 * s.least + 4 * s.k));
}

constexpr double svd_values_flops(const Call& call) {
  const Sizes s(call);
  return 2 * s.least * s.least * (s.most + s.least);
}

constexpr double svd_flops(const Call& call) {
  const Sizes s(call);
  const Index longer = call.m < call.n ? vector_count(call, call.right, call.n)
                                       : vector_count(call, call.left, call.m);
  return s.least *
         (2 * s.most * (s.least + 2 * static_cast<double>(longer)) + 20 * s.least * s.least);
}

}  // namespace descriptions
}  // namespace breakeven

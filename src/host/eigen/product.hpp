#pragma once

#include "routines/call.hpp"
#include "system/parallel.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

// Eigen runs each block on one thread, and the blocks are dealt out to workers. That leaves Eigen's
// own process-wide thread count alone, and threads the factorizations too.
namespace breakeven::host::eigen {

/// Outputs are always column-major and not conjugated. Inputs may also be transposes or adjoints.
template <class T>
using Tile = MatrixView<T>;

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
using Mapped = Eigen::Map<Dense<T>, Eigen::Unaligned, Eigen::OuterStride<>>;

/// A column-major tile as an Eigen matrix.
template <class T>
Mapped<T> map(Tile<T> tile) {
  return {tile.data(), tile.rows(), tile.cols(), Eigen::OuterStride<>(tile.ld())};
}

/// Calls `visitor` with an input tile as an Eigen expression.
template <class T, class Visitor>
void with_expression(Tile<T> tile, const Visitor& visitor) {
  if (tile.order() == Order::col_major) {
    return visitor(map(tile));
  }
  if constexpr (!std::is_floating_point_v<T>) {
    if (tile.is_conjugated()) {
      return visitor(map(tile.transposed()).adjoint());
    }
  }
  visitor(map(tile.transposed()).transpose());
}

/// As many of `threads` as this many multiply-adds repay.
inline int team_for(Index m, Index n, Index k, int threads) {
  constexpr double work_per_thread = 1 << 18;
  const double work = static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  return static_cast<int>(std::clamp<double>(work / work_per_thread, 1, threads));
}

/// Runs `body(i)` for each i below `count`.
template <class Body>
void share(Index count, int team, const Body& body) {
  if (team > 1 && count > 1) {
    return system::parallel_for(count, team, std::cref(body));
  }
  for (Index i = 0; i < count; ++i) {
    body(i);
  }
}

/// Part `i` of `parts` nearly equal ones, cut at multiples of the vector width.
inline Range slice(Index extent, Index parts, Index i) {
  const Index width = round_up(divide_up(extent, parts), 8);
  return {std::min(i * width, extent), std::min((i + 1) * width, extent)};
}

template <class T>
void multiply_serially(T alpha, Tile<T> a, Tile<T> b, T beta, Tile<T> c) {
  Mapped<T> result = map(c);
  if (beta == T{0}) {
    result.setZero();
  } else if (beta != T{1}) {
    result *= beta;
  }
  if (alpha != T{0}) {
    with_expression(a, [&](const auto& left) {
      with_expression(b, [&](const auto& right) { result.noalias() += alpha * left * right; });
    });
  }
}

/// Each thread takes a part of k, for an output too small to share.
template <class T>
void multiply_along_depth(T alpha, Tile<T> a, Tile<T> b, T beta, Tile<T> c, int team) {
  std::vector<Dense<T>> sums(team - 1, Dense<T>(c.rows(), c.cols()));
  share(team, team, [&](Index i) {
    const Range k = slice(a.cols(), team, i);
    multiply_serially(alpha, a.block(0, k.begin, c.rows(), k.size()),
                      b.block(k.begin, 0, k.size(), c.cols()), i == 0 ? beta : T{0},
                      i == 0 ? c : col_major(sums[i - 1].data(), c.rows(), c.cols()));
  });
  for (const Dense<T>& sum : sums) {
    map(c) += sum;
  }
}

/// c = alpha a b + beta c.
template <class T>
void multiply(T alpha, Tile<T> a, Tile<T> b, T beta, Tile<T> c, int threads) {
  const Index m = c.rows();
  const Index n = c.cols();
  const Index k = a.cols();
  if (m == 0 || n == 0) {
    return;
  }
  const int team = team_for(m, n, k, threads);
  if (team > 1 && m * n < Index{128} * 128 * team && k > 16 * std::max(m, n)) {
    return multiply_along_depth(alpha, a, b, beta, c, team);
  }
  // The grid whose blocks are nearest to square packs the least.
  Index grid_rows = 1;
  const auto perimeter = [&](Index rows) { return m / rows + n / (team / rows); };
  for (Index rows = 2; rows <= team; ++rows) {
    if (team % rows == 0 && perimeter(rows) < perimeter(grid_rows)) {
      grid_rows = rows;
    }
  }
  share(team, team, [&](Index i) {
    const Range rows = slice(m, grid_rows, i % grid_rows);
    const Range cols = slice(n, team / grid_rows, i / grid_rows);
    if (!rows.empty() && !cols.empty()) {
      multiply_serially(alpha, a.block(rows.begin, 0, rows.size(), k),
                        b.block(0, cols.begin, k, cols.size()), beta,
                        c.block(rows.begin, cols.begin, rows.size(), cols.size()));
    }
  });
}

}  // namespace breakeven::host::eigen

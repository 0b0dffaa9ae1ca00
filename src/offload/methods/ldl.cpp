#include "offload/methods/ldl.hpp"

#include "offload/methods/verification.hpp"
#include "offload/pivot_checks.hpp"
#include "routines/stages.hpp"

#include <numeric>

namespace breakeven::offload {

// The lower triangle is eliminated from its start, and the upper from its end. A negative pivot
// stands twice, for a block of order 2, and is for the row of it that comes second.
Ldl::Ldl(Workbench& bench, const Call& call, Storage factors, const std::vector<Index>& pivots)
    : bench_(bench), call_(call), factors_(factors), mirror_(mirror(call.routine)) {
  const Index direction = call.triangle == Triangle::lower ? 1 : -1;
  const auto is_index = [&](Index i) { return 0 <= i && i < call.n; };
  for (Index next = direction > 0 ? 0 : call.n - 1; is_index(next);
       next = steps_.back().row + direction) {
    const Index pivot = pivots[next];
    const Index row = pivot < 0 ? next + direction : next;
    const Index other = pivot < 0 ? -(pivot + 1) : pivot - 1;
    if (!is_index(row) || pivots[row] != pivot || !is_index(other) ||
        (other - row) * direction < 0) {
      throw Unusual{Redo::failed_factorization};
    }
    steps_.push_back({{std::min(next, row), std::max(next, row) + 1}, row, other});
  }
}

std::complex<double> Ldl::element(Index row, Index col) const {
  const bool is_stored = row == col || (row > col) == (call_.triangle == Triangle::lower);
  const Storage at =
      is_stored ? factors_.at(row, col, call_.scalar) : factors_.at(col, row, call_.scalar);
  const auto value = with_scalar(
      call_.scalar, [&]<class T>(T /*type*/) { return std::complex<double>(*at.as<T>()); });
  if (mirror_ != Transpose::adjoint) {
    return value;
  }
  return row == col ? value.real() : is_stored ? value : std::conj(value);
}

std::complex<double> Ldl::pivot_of(const Step& step) const {
  return element(step.cols.begin, step.cols.end - 1);
}

void Ldl::require_sound_blocks(double largest_input) const {
  for (const Step& step : steps_) {
    if (is_negligible(std::abs(pivot_of(step)), largest_input, call_.n, call_.scalar)) {
      throw Unusual{Redo::negligible_pivot};
    }
  }
}

std::vector<Index> Ldl::order() const {
  std::vector<Index> rows(static_cast<std::size_t>(call_.n));
  std::iota(rows.begin(), rows.end(), 0);
  for (const Step& step : steps_) {
    std::swap(rows[step.row], rows[step.other]);
  }
  return rows;
}

std::vector<Index> Ldl::places() const {
  const std::vector<Index> rows = order();
  std::vector<Index> places(rows.size());
  for (Index i = 0; i < call_.n; ++i) {
    places[rows[i]] = i;
  }
  return places;
}

// LAPACK leaves each column as it was before the later interchanges.
DeviceMatrix Ldl::load_l() {
  const Index n = call_.n;
  const Part part = part_of(call_.triangle);
  const Storage plain = bench_.scratch(n, n, call_.scalar);
  const Index count = std::ssize(steps_);
  with_scalar(call_.scalar, [&]<class T>(T zero) {
    host::for_each_part(
        count, Access{n, n}.elements() * sizeof(T), bench_.threads(), [&](Range turns) {
          for (Index turn = turns.begin; turn < turns.end; ++turn) {
            // Long columns alternate with short ones, so that the threads have equal shares.
            const auto step = steps_.begin() + (turn % 2 == 0 ? turn / 2 : count - 1 - turn / 2);
            for (Index j = step->cols.begin; j < step->cols.end; ++j) {
              const Range rows = rows_in(part, n, j);
              T* column = plain.as<T>() + j * plain.ld;
              std::copy_n(factors_.at(rows.begin, j, call_.scalar).as<T>(), rows.size(),
                          column + rows.begin);
              std::fill(column + step->cols.begin, column + step->cols.end, zero);
              std::for_each(step + 1, steps_.end(), [&](const Step& later) {
                std::swap(column[later.row], column[later.other]);
              });
            }
          }
        });
  });
  const DeviceMatrix l = bench_.zeros(n, n);
  bench_.load(plain, l, part);
  return l;
}

DeviceMatrix Ldl::load_inverse_of_d() {
  Numbers diagonal(static_cast<std::size_t>(call_.n));
  Numbers above(diagonal.size() - 1);
  Numbers below = above;
  for (const Step& step : steps_) {
    const double size = std::abs(pivot_of(step));
    if (size == 0) {
      throw Unusual{Redo::failed_factorization};
    }
    if (!std::isfinite(size)) {
      throw Unusual{Redo::non_finite_input};
    }
    require_moderate(size, call_.scalar);
    const Index i = step.cols.begin;
    if (step.cols.size() == 1) {
      diagonal[i] = 1.0 / element(i, i);
      continue;
    }
    const std::complex<double> determinant =
        element(i, i) * element(i + 1, i + 1) - element(i, i + 1) * element(i + 1, i);
    diagonal[i] = element(i + 1, i + 1) / determinant;
    diagonal[i + 1] = element(i, i) / determinant;
    above[i] = -element(i, i + 1) / determinant;
    below[i] = -element(i + 1, i) / determinant;
  }
  return tridiagonal_matrix(bench_, below, diagonal, above);
}

DeviceMatrix Ldl::solution(const DeviceMatrix& b) {
  const DeviceMatrix d = load_inverse_of_d();
  const DeviceMatrix l = load_l();
  bench_.permute_rows(b, order());
  apply(bench_, Routine::trsm, {l, call_.triangle, Transpose::none, Diagonal::unit}, b);
  const DeviceMatrix x = product(bench_, d, Transpose::none, b);
  apply(bench_, Routine::trsm, {l, call_.triangle, mirror_, Diagonal::unit}, x);
  bench_.permute_rows(x, places());
  bench_.require_success(x);
  return x;
}

DeviceMatrix Ldl::image_of(const DeviceMatrix& l, const DeviceMatrix& vectors) {
  const DeviceMatrix halfway = copy_of(bench_, vectors);
  bench_.permute_rows(halfway, order());
  apply(bench_, Routine::trmm, {l, call_.triangle, mirror_, Diagonal::unit}, halfway);
  const Numbers given = bench_.read(halfway);
  Numbers scaled(given.size());
  for (Index first = 0; first < std::ssize(given); first += call_.n) {
    for (const Step& step : steps_) {
      for (Index i = step.cols.begin; i < step.cols.end; ++i) {
        for (Index j = step.cols.begin; j < step.cols.end; ++j) {
          scaled[first + i] += element(i, j) * given[first + j];
        }
      }
    }
  }
  const DeviceMatrix image = bench_.matrix(vectors.rows, vectors.cols);
  bench_.write(scaled, image);
  apply(bench_, Routine::trmm, {l, call_.triangle, Transpose::none, Diagonal::unit}, image);
  bench_.permute_rows(image, places());
  return image;
}

// With w = l⁻¹ pᵀ, it is op(w) d⁻¹ w.
DeviceMatrix Ldl::inverse() {
  const DeviceMatrix d = load_inverse_of_d();
  const DeviceMatrix l = load_l();
  const Probes probes(bench_, call_.n);
  const DeviceMatrix image = image_of(l, probes.vectors);
  const DeviceMatrix w = bench_.identity(call_.n, call_.n);
  bench_.permute_rows(w, order());
  apply(bench_, Routine::trsm, {l, call_.triangle, Transpose::none, Diagonal::unit}, w);
  multiply_into(bench_, {d}, {w}, l);
  multiply_into(bench_, {w, mirror_}, {l}, d);
  bench_.add_mirror(d, w, mirror_, 0.5);
  bench_.require_success(w);
  require_left_inverse(bench_, w, probes, image);
  return w;
}

}  // namespace breakeven::offload

#include "api/admission.hpp"
#include "api/context_access.hpp"

#include <breakeven/reusable.hpp>

#include <algorithm>
#include <numeric>

namespace breakeven::detail {
namespace {

/// With a triangle, that of the Hermitian matrix which it stands for.
template <class T>
double one_norm(Storage a, Index n, Part part, int threads) {
  std::vector<double> sums(static_cast<std::size_t>(n));
  const double bytes = Access{n, n, part}.elements() * sizeof(T);
  host::for_each_part(n, bytes, threads, [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Range rows = rows_in(part, n, j);
      const T* column = a.as<T>() + j * a.ld;
      sums[j] = std::transform_reduce(column + rows.begin, column + rows.end, 0.0, std::plus{},
                                      [](T value) -> double { return std::abs(value); });
    }
  });
  if (part != Part::full) {
    host::for_each_part(n, bytes, threads, [&](Range stretch) {
      for (Index j = 0; j < n; ++j) {
        const Range rows = rows_in(part, n, j);
        for (Index i = std::max(rows.begin, stretch.begin); i < std::min(rows.end, stretch.end);
             ++i) {
          sums[i] += i == j ? 0 : std::abs(a.as<T>()[i + j * a.ld]);
        }
      }
    });
  }
  return sums.empty() ? 0 : std::ranges::max(sums);
}

// Hager's method climbs from corner to corner of the 1-norm's unit ball; Higham's last vector
// catches the matrices that mislead it.
template <class T>
double estimate_in(Index n, const std::function<void(void*, bool)>& solve) {
  using R = Real<T>;
  std::vector<T> x(static_cast<std::size_t>(n), R{1} / static_cast<R>(n));
  const auto image_norm = [&] {
    solve(x.data(), false);
    return std::transform_reduce(x.begin(), x.end(), 0.0, std::plus{},
                                 [](T value) -> double { return std::abs(value); });
  };
  double estimate = image_norm();
  constexpr int most_steps = 5;
  for (int step = 0; step < most_steps && n > 1; ++step) {
    std::ranges::transform(x, x.begin(), [](T v) { return v == T{0} ? T{1} : v / std::abs(v); });
    solve(x.data(), true);
    const auto steepest = std::ranges::max_element(x, {}, [](T v) { return std::abs(v); });
    std::ranges::fill(x, T{0});
    *steepest = 1;
    const double next = image_norm();
    if (!(next > estimate)) {
      break;
    }
    estimate = next;
  }
  for (Index i = 0; i < n; ++i) {
    x[i] = static_cast<R>(i % 2 == 0 ? n + i : -n - i) / static_cast<R>(n);
  }
  return std::max(estimate, image_norm() / (1.5 * static_cast<double>(n)));
}

}  // namespace

double copy_for_factoring(Context& ctx, Operand a, std::optional<Triangle> triangle,
                          Operand factors) {
  const std::string_view name = triangle ? "Cholesky" : "Lu";
  const api::Admission admission(ctx, name, {{"a", a}});
  api::check_square(name, {"a", a});
  const Part part = triangle ? part_of(*triangle) : Part::full;
  api::copy(a, factors, part, threads_of(ctx));
  return with_scalar(a.scalar, [&]<class T>(T /*type*/) {
    return one_norm<T>(api::storage_of(factors), a.rows, part, threads_of(ctx));
  });
}

void copy_right_sides(Context& ctx, Operand factors, Operand b, Operand x) {
  const api::Admission admission(ctx, "solve", {{"b", b}, api::output("x", x)});
  api::check_shapes(factors.rows == b.rows, "solve", {"a", factors}, {"b", b});
  api::check_same_shape("solve", {"b", b}, {"x", x});
  api::copy(b, x, Part::full, threads_of(ctx));
}

void mirror(Context& ctx, Operand matrix, Triangle given) {
  const api::Admission admission(ctx, "inverse", {api::output("the inverse", matrix)});
  api::mirror(matrix, given, threads_of(ctx));
}

double estimate_inverse_norm(ScalarType scalar, Index n,
                             const std::function<void(void* vector, bool adjoint)>& solve) {
  return n == 0
             ? 0
             : with_scalar(scalar, [&]<class T>(T /*type*/) { return estimate_in<T>(n, solve); });
}

}  // namespace breakeven::detail

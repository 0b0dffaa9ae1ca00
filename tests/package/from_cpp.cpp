// Multiplies and solves, checks the answers, and says which side gave them.
#include <breakeven/breakeven.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

namespace be = breakeven;

int main() {
  constexpr int n = 200;
  std::vector<double> a(n * n, 1);
  for (int i = 0; i < n; ++i) {
    a[i + i * n] += n;
  }
  const std::vector<double> ones(n * n, 1);
  std::vector<double> b(n * n);
  std::vector<double> x(n * n);
  const auto view = [](auto& matrix) { return be::col_major(matrix.data(), n, n); };

  be::Context ctx;
  const be::Decision product = be::gemm(ctx, 1.0, view(a), view(ones), 0.0, view(b));
  const be::Decision solution = be::solve(ctx, view(a), view(b), view(x));
  const bool is_right = std::ranges::all_of(b, [](double value) { return value == 2 * n; }) &&
                        std::ranges::all_of(x, [](double v) { return std::abs(v - 1) < 1e-12; });

  const be::Report report = ctx.report();
  std::cout << report << "\nEigen module: " << (report.host.eigen.empty() ? "unused" : "measured")
            << "\ngemm on the " << to_string(product.side) << ", solve on the "
            << to_string(solution.side) << '\n';
  return is_right && !product.redone() && !solution.redone() ? 0 : 1;
}

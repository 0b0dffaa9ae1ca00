// Uses both the C++ API and the BLAS: a gemm and a solve through the one, a syrk through the other.
// Under the drop-in it then prints its statistics beside the default Context's, and beside those of
// a Context with options of its own.
#include "checked_calls.hpp"

#include <breakeven/dropin.h>
#include <breakeven/breakeven.hpp>
#include <breakeven/transfer.hpp>

#include <dlfcn.h>
#include <sched.h>

#include <cstdio>

namespace be = breakeven;

namespace {

int cpu_count() {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  return CPU_COUNT(&cpus);
}

void print_statistics(const be::Context& ctx) {
  const auto get = reinterpret_cast<decltype(&breakeven_get_statistics)>(
      dlsym(RTLD_DEFAULT, "breakeven_get_statistics"));
  breakeven_statistics totals{};
  if (get != nullptr && get(&totals, sizeof totals) > 0) {
    const be::TrafficStatistics uploads = be::transfer_statistics(ctx).uploads;
    std::printf("%ld %ld %zu\n", static_cast<long>(totals.gpu_calls),
                static_cast<long>(totals.uploaded_bytes),
                static_cast<std::size_t>(uploads.staged_bytes + uploads.direct_bytes));
  }
}

}  // namespace

int main() {
  const int cpus = cpu_count();
  constexpr int n = 60;
  Square a = Square::definite(n, 1);
  Square b = Square::random(n, 2);
  Square product = Square::filled(n, 0);
  Square solution = product;
  const auto view = [](Square& matrix) { return be::col_major(matrix.data(), n, n, matrix.ld); };

  be::Context ctx;
  be::gemm(ctx, 1.0, view(a), view(b), 0.0, view(product));
  checked_call("dsyrk", n);
  be::solve(ctx, view(a), view(b), view(solution));
  print_statistics(be::default_context());
  be::Context own(be::Options::from_environment());
  print_statistics(own);
  return is_product(product, a, b) && is_product(b, a, solution) && cpu_count() == cpus ? 0 : 1;
}

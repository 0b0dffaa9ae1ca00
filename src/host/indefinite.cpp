#include "host/indefinite.hpp"

#include "host/matrix.hpp"
#include "routines/routines.hpp"

#include <vector>

namespace breakeven::host {

Call driver_of(const Call& call) {
  return {.routine = has(call, Trait::hermitian) ? Routine::hesv : Routine::sysv,
          .scalar = call.scalar,
          .triangle = call.triangle,
          .n = call.n,
          .k = call.k};
}

Index solve_indefinite(const Executor& executor, const Call& call) {
  const int threads = executor.threads();
  const Matrix factors(call.n, call.n, call.scalar);
  const Matrix sides(call.n, call.k, call.scalar);
  std::vector<Index> pivots(static_cast<std::size_t>(call.n));
  Call driver = driver_of(call);
  driver.a = factors.storage();
  driver.b = sides.storage();
  driver.pivots = {pivots.data()};
  copy(call.a, driver.a, {call.n, call.n, call.scalar, part_of(call.triangle)}, threads);
  copy(call.b, driver.b, {call.n, call.k, call.scalar}, threads);
  const Index info = executor.run(driver);
  if (info == 0) {
    copy(driver.b, call.c, {call.n, call.k, call.scalar}, threads);
  }
  return info;
}

}  // namespace breakeven::host

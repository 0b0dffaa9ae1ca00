#include "offload/resume.hpp"

#include "offload/halves.hpp"

#include <algorithm>
#include <vector>

namespace breakeven::offload {
namespace {

Index resume_lu(const host::Executor& host, const Call& call, Index committed) {
  const Index count = pivot_count(call);
  const Index done = std::min(committed, count);
  const auto interchange = [&](Storage matrix, Index cols, Range range, bool forward) {
    swap_rows(matrix, cols, call.scalar, call.pivots, range, forward, host.threads());
  };
  FactorSteps steps = factor_steps(call, done);
  // A wide matrix may have committed columns past its last pivot.
  steps.solve.b = call.a.at(0, committed, call.scalar);
  steps.solve.n = call.n - committed;
  interchange(steps.solve.b, steps.solve.n, {0, done}, true);
  host.run(steps.solve);
  if (done == count) {
    return 0;
  }
  // The host may choose other pivots from here on, so the device's later ones are undone.
  interchange(call.a, done, {done, count}, false);
  host.run(steps.update);
  std::vector<Index> pivots(static_cast<std::size_t>(count - done));
  steps.second.pivots = {pivots.data()};
  const Index info = host.run(steps.second);
  for (Index i = done; i < count; ++i) {
    call.pivots.set(i, pivots[i - done] + done);
  }
  interchange(call.a, done, {done, count}, true);
  return info == 0 ? 0 : info + done;
}

Index resume_cholesky(const host::Executor& host, const Call& call, Index done) {
  const FactorSteps steps = factor_steps(call, done);
  if (call.triangle ==
      Triangle::upper) {  // A lower triangle's committed columns include the panel.
    host.run(steps.solve);
  }
  host.run(steps.update);
  const Index info = host.run(steps.second);
  return info == 0 ? 0 : info + done;
}

}  // namespace

Index resume_factorization(const host::Executor& host, const Call& call, Index committed) {
  if (committed == call.n) {
    return 0;
  }
  if (committed == 0) {
    return host.run(call);
  }
  return has(call, Trait::lu) ? resume_lu(host, call, committed)
                              : resume_cholesky(host, call, committed);
}

}  // namespace breakeven::offload

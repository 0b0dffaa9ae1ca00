#include "host/batch.hpp"

#include "host/matrix.hpp"
#include "routines/batch.hpp"
#include "system/parallel.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

namespace breakeven::host {

Index run_item(const Executor& executor, const Call& batch, Index index) {
  Call item = item_of(batch, index);
  if (has(item, Trait::eigenvalues)) {
    item.inputs = Inputs::kept;
  } else if (has(item, Trait::cholesky)) {
    std::memset(item.c.data, 0, item.n * item.n * element_bytes(item.scalar));
    copy(item.a, item.c, {item.n, item.n, item.scalar, part_of(item.triangle)}, 1);
    item.a = item.c;
  } else if (!accesses(batch).b.used()) {
    set_identity(item.c, item.n, item.n, item.scalar);
    item.b = item.c;
  }
  return executor.run(item);
}

Index run_batch(const Executor& executor, const Call& call, int threads) {
  // A thread takes some tens of microseconds to start.
  constexpr double flops_per_thread = 2e6;
  const auto team = std::min<Index>(
      {threads, call.batch, 1 + static_cast<Index>(flops(call) / flops_per_thread)});
  const Index grain = std::max<Index>(call.batch / (16 * std::max<Index>(team, 1)), 1);
  std::mutex mutex;
  std::map<Index, Index> infos;
  system::parallel_for(divide_up(call.batch, grain), static_cast<int>(team), [&](Index part) {
    for (Index item = part * grain; item < std::min((part + 1) * grain, call.batch); ++item) {
      if (const Index info = run_item(executor, call, item); info != 0) {
        const std::lock_guard lock(mutex);
        infos[item] = info;
      }
    }
  });
  return infos.empty() ? 0 : FailedItem{infos.begin()->first, infos.begin()->second}.packed();
}

}  // namespace breakeven::host

#include "system/rest_at_fork.hpp"

#include "system/per_process.hpp"
#include "system/uncancellable.hpp"

#include <mutex>
#include <vector>

namespace breakeven::system {
namespace {

struct Resters {
  std::mutex mutex;
  std::vector<const RestAtFork*> all;
};

}  // namespace

RestAtFork::RestAtFork(std::function<void()> rest) : rest_(std::move(rest)) {
  auto& resters = process_wide<Resters>();
  const std::lock_guard lock(resters.mutex);
  resters.all.push_back(this);
}

RestAtFork::~RestAtFork() {
  auto& resters = process_wide<Resters>();
  const std::lock_guard lock(resters.mutex);
  std::erase(resters.all, this);
}

void RestAtFork::rest_all() {
  const Uncancellable uncancellable;
  auto& resters = process_wide<Resters>();
  const std::lock_guard lock(resters.mutex);
  for (const RestAtFork* one : resters.all) {
    one->rest_();
  }
}

}  // namespace breakeven::system

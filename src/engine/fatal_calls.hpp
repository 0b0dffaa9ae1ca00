#pragma once

#include "policy/learning.hpp"

#include <mutex>
#include <unordered_map>

namespace breakeven::engine {

/// Knows the calls that seem to end a server, which other programs may be using too. Thread-safe.
class FatalCalls {
 public:
  /// Whether the device was lost during each of the last two calls like this one. Once is chance.
  [[nodiscard]] bool includes(const Call& call) {
    const std::lock_guard lock(mutex_);
    const auto found = losses_.empty() ? losses_.end() : losses_.find(learning_key(call));
    return found != losses_.end() && found->second >= 2;
  }

  void observe(const Call& call, bool has_lost_device) {
    const std::lock_guard lock(mutex_);
    if (has_lost_device) {
      ++losses_[learning_key(call)];
    } else if (!losses_.empty()) {
      losses_.erase(learning_key(call));
    }
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, int> losses_;
};

}  // namespace breakeven::engine

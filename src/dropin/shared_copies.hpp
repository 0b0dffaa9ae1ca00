#pragma once

#include "dropin/bridge.hpp"
#include "transfer/copy_crew.hpp"

namespace breakeven::dropin {

/// Times a program's long copies, and shares them among threads where that pays. Thread-safe.
class SharedCopies {
 public:
  explicit SharedCopies(int threads) : crew_(threads) {}

  /// Never waits for another thread's copy.
  void run(const StridedCopy& copy, OwnCall own_call);

 private:
  std::atomic<bool> is_in_use_{false};
  CopySharing policy_;
  transfer::CopyCrew crew_;
};

}  // namespace breakeven::dropin

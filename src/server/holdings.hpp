#pragma once

#include "remote/footprint.hpp"
#include "server/card.hpp"

namespace breakeven::server {

/// The memory of one client, which is all that its commands may touch. Thread-safe.
class Holdings {
 public:
  struct Holding {
    BlockPtr block;
    /// The last command of each queue that touched it.
    std::array<remote::Mark, remote::most_queues> last_use{};
  };

  void add(BlockPtr block);
  void clear();

  /// Throws Malformed unless a block begins there.
  [[nodiscard]] Holding remove(const std::byte* data);

  /// Throws Malformed unless all that the command touches is this client's. An operand that a
  /// kernel should not need is cleared, unless that is the client's too.
  void admit(remote::Command& command, std::size_t queue, remote::Mark mark);

 private:
  [[nodiscard]] Holding* holder_of(const remote::Extent& extent);

  std::mutex mutex_;
  std::map<std::uintptr_t, Holding> holdings_;
};

}  // namespace breakeven::server

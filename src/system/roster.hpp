#pragma once

#include "system/marks.hpp"

#include <functional>
#include <string>

namespace breakeven::system {

/// Tells a job's ranks on one node which device each has taken. Indices cannot: every rank may see
/// its own card as device 0.
class Roster {
 public:
  /// Says that this rank has begun to look for a device.
  explicit Roster(const Rank& rank);

  /// Says which device it has taken, in place of any other; with an empty `uuid`, none.
  void settle(const std::string& uuid);

  /// The ranks on the same device, this one included. It waits a few seconds at most for those
  /// that are looking. `is_expected` says by its local number whether one that has not settled
  /// should be counted.
  [[nodiscard]] int sharers(const std::function<bool(int)>& is_expected) const;

 private:
  Rank rank_;
  Marks marks_;
  std::string uuid_;
};

}  // namespace breakeven::system

#pragma once

#include "remote/commands.hpp"

#include <functional>

namespace breakeven::remote {

/// Memory that a command reads or writes.
struct Extent {
  MemorySpace space = MemorySpace::device;
  const void* data = nullptr;
  /// A real, since a bad command's need not fit an integer.
  double bytes = 0;
};

/// Calls `visit` for each extent that is not empty. Throws Malformed if columns would overlap, or
/// an address is not aligned for its elements.
///
/// What the pivots in device memory point at is not known here.
void for_each_extent(const Command& command, const std::function<void(const Extent&)>& visit);

}  // namespace breakeven::remote

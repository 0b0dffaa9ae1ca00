#pragma once

#include "system/span.hpp"

#include <string>
#include <vector>

namespace breakeven::system {

/// A line of /proc/self/maps.
struct Mapping {
  Span span;
  /// Whether it is readable memory that only this process's page tables lead to, and no stack.
  bool is_private_memory = false;
  std::string name;
};

/// In the order of their addresses. It is empty if they cannot be read.
std::vector<Mapping> mappings();

std::uintptr_t page_bytes();

}  // namespace breakeven::system

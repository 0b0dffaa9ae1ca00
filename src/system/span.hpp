#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace breakeven::system {

/// A half-open range of this process's addresses.
struct Span {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] static Span of(const void* data, std::size_t bytes) {
    const auto first = reinterpret_cast<std::uintptr_t>(data);
    return {first, first + bytes};
  }

  [[nodiscard]] std::byte* data() const {
    return reinterpret_cast<std::byte*>(begin);  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] std::size_t bytes() const { return empty() ? 0 : end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] bool contains(Span other) const { return begin <= other.begin && other.end <= end; }

  [[nodiscard]] Span shared_with(Span other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }

  [[nodiscard]] bool overlaps(Span other) const { return !shared_with(other).empty(); }

  bool operator==(const Span&) const = default;
};

}  // namespace breakeven::system

#pragma once

#include "system/marks.hpp"

#include <optional>

namespace breakeven::system {

/// One of a few places that unrelated processes on a node compete for. It is free again however its
/// holder ends.
class Seat {
 public:
  /// Empty if all `count` seats of this topic are taken.
  [[nodiscard]] static std::optional<Seat> take(const std::string& topic, int count) {
    for (int number = 0; number < count; ++number) {
      Marks marks(Rank{.local_number = number});
      marks.set(topic);
      // If two try at once, both may move on, but never both stay.
      if (!marks.is_set_by(topic, number)) {
        return Seat(std::move(marks));
      }
    }
    return std::nullopt;
  }

 private:
  explicit Seat(Marks marks) : marks_(std::move(marks)) {}

  Marks marks_;
};

}  // namespace breakeven::system

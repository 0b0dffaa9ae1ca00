#pragma once

#include "remote/board.hpp"

namespace breakeven::remote {

/// Which cards a process can reach, as far as that shows without the driver.
struct Reach {
  /// Stands for its control group and its namespaces.
  std::uint64_t confinement = 0;
  /// CUDA_VISIBLE_DEVICES; empty for all.
  Text<512> visible{};

  [[nodiscard]] static Reach of_this_process();

  /// Whether the two may have a card in common. Two jobs are taken to have none.
  [[nodiscard]] bool may_overlap(const Reach& other) const;
};

}  // namespace breakeven::remote

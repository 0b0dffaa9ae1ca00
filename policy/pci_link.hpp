#pragma once

#include "basics/formatted.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace breakeven {

/// The speed and width of a PCIe link.
struct PciLink {
  double gigatransfers = 0;  ///< Each second, on each lane.
  int lanes = 0;

  [[nodiscard]] bool known() const { return gigatransfers > 0 && lanes > 0; }

  /// 2.5 GT/s is the first, and from 8 GT/s, the third, each doubles the last.
  [[nodiscard]] int generation() const {
    return gigatransfers < 5   ? 1
           : gigatransfers < 8 ? 2
                               : static_cast<int>(std::lround(std::log2(gigatransfers)));
  }

  /// In one direction, after line coding. Packet headers keep every transfer below it.
  [[nodiscard]] double bytes_per_second() const {
    return gigatransfers * 1e9 * lanes / 8 * (generation() < 3 ? 8.0 / 10 : 128.0 / 130);
  }

  [[nodiscard]] std::string name() const { return formatted("PCIe {} x{}", generation(), lanes); }

  bool operator==(const PciLink&) const = default;
};

/// What both allow. An unknown link sets no limit.
inline PciLink lesser(PciLink a, PciLink b) {
  if (!a.known() || !b.known()) {
    return a.known() ? a : b;
  }
  return {std::min(a.gigatransfers, b.gigatransfers), std::min(a.lanes, b.lanes)};
}

/// A card's link as the system describes it. A virtual machine may hide or invent any of these.
struct LinkStatus {
  PciLink card{};  ///< The most that the card can do.
  PciLink slot{};  ///< The most that the ports between it and the CPU can.
  PciLink now{};   ///< An idle card lowers its speed, and some their width.
};

}  // namespace breakeven

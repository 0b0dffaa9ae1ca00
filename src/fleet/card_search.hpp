#pragma once

#include "offload/active_device.hpp"
#include "system/launcher.hpp"

#include <breakeven/report.hpp>

#include <functional>

namespace breakeven::fleet {

/// An allowed device that comes after the one that has started, and that the process may use too.
struct Spare {
  int index;
  std::string name;
};

/// What has become of each of a back end's devices, apart from one that started.
struct Search {
  std::vector<Spare> spares;
  std::vector<UnusedDevice> unused;
};

/// Starts a device, given its index, how many were tried before it, and how many there are to try.
/// Throws DeviceError.
using TryDevice = std::function<void(int index, int passed_over, int candidates)>;

/// Tries the allowed ones among these devices until one starts. A `rank` begins at its local
/// number. Throws DeviceError if there is none at all.
Search search_devices(const std::vector<std::string>& names, const Options& options,
                      const std::optional<system::Rank>& rank, const TryDevice& try_device);

/// The one that it will probably try first, modulo their number.
std::uint32_t likely_device(const Options& options, const std::optional<system::Rank>& rank);

/// All that decides which card it starts.
std::string selection_of(const Options& options, const std::optional<system::Rank>& rank);

}  // namespace breakeven::fleet

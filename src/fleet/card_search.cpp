#include "fleet/card_search.hpp"

#include "basics/formatted.hpp"
#include "calibration/entries.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace breakeven::fleet {

Search search_devices(const std::vector<std::string>& names, const Options& options,
                      const std::optional<system::Rank>& rank, const TryDevice& try_device) {
  std::vector<int> all(names.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<int> allowed = options.devices.value_or(all);
  if (allowed.empty()) {
    throw DeviceError("the driver sees no device");
  }
  Search search;
  std::vector<int> candidates;
  for (const int index : allowed) {
    if (index < 0 || index >= std::ssize(names)) {
      search.unused.push_back(
          {"", formatted("BREAKEVEN_DEVICES names device {}, but {} are visible", index,
                         names.size())});
    } else {
      candidates.push_back(index);
    }
  }
  const auto count = static_cast<int>(candidates.size());
  bool has_started = false;
  for (int tried = 0; tried < count; ++tried) {
    const int index = candidates[((rank ? rank->local_number : 0) + tried) % count];
    try {
      if (!has_started) {
        try_device(index, tried, count);
        has_started = true;
      } else if (rank || options.reproducible) {
        throw DeviceError(rank ? "each rank uses one device"
                               : "a reproducible run uses one device");
      } else {
        search.spares.push_back({index, names[index]});
      }
    } catch (const DeviceError& error) {
      search.unused.push_back({names[index], error.what()});
    }
  }
  for (const int index : all) {
    if (std::ranges::find(allowed, index) == allowed.end()) {
      search.unused.push_back({names[index], "BREAKEVEN_DEVICES leaves it out"});
    }
  }
  return search;
}

std::uint32_t likely_device(const Options& options, const std::optional<system::Rank>& rank) {
  const std::size_t turn = rank ? rank->local_number : 0;
  const std::vector<int> allowed = options.devices.value_or(std::vector<int>());
  return allowed.empty() ? turn : allowed[turn % allowed.size()];
}

std::string selection_of(const Options& options, const std::optional<system::Rank>& rank) {
  std::vector<std::string> parts;
  if (options.devices) {
    parts.push_back(formatted("BREAKEVEN_DEVICES={}", fmt::join(*options.devices, ",")));
  }
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}) {
    if (const char* value = std::getenv(name)) {
      parts.push_back(formatted("{}={:.400}", name, value));
    }
  }
  if (rank && rank->local_number > 0) {
    parts.push_back(formatted("local rank {}", rank->local_number));
  }
  return parts.empty() ? calibration::default_selection : fmt::to_string(fmt::join(parts, " "));
}

}  // namespace breakeven::fleet

#include "calibration/entries.hpp"

#include "basics/formatted.hpp"

#include <algorithm>

namespace breakeven::calibration {
namespace {

bool same_key(const HostProfile& a, const HostProfile& b) { return a.identity == b.identity; }

bool same_key(const DeviceProfile& a, const DeviceProfile& b) {
  return a.signature == b.signature && a.name == b.name;
}

void inherit(HostProfile& entry, HostProfile& older) {
  entry.blas.merge(older.blas);
  entry.eigen.merge(older.eigen);
}

bool has_selection(const DeviceProfile& entry, const std::string& selection) {
  return std::ranges::count(entry.selections, selection) > 0;
}

void inherit(DeviceProfile& entry, DeviceProfile& older) {
  // Schedulers name cards by UUID, so a shared profile would collect them without end.
  constexpr std::size_t most_selections = 32;
  for (std::string& selection : older.selections) {
    if (entry.selections.size() < most_selections && !has_selection(entry, selection)) {
      entry.selections.push_back(std::move(selection));
    }
  }
  if (entry.failure.empty() && older.failure.empty()) {
    entry.kernels.merge(older.kernels);
    entry.calls.merge(older.calls);
  }
}

template <class Entry>
void merge_entries(std::vector<Entry>& entries, std::vector<Entry> merged) {
  for (Entry& older : entries) {
    const auto match = std::ranges::find_if(merged, [&](auto& e) { return same_key(e, older); });
    if (match == merged.end()) {
      merged.push_back(std::move(older));
    } else {
      inherit(*match, older);
    }
  }
  entries = std::move(merged);
}

}  // namespace

std::string host_signature(const HostIdentity& host) {
  return formatted(" on {}, {} cores", host.cpu, host.cores);
}

HostProfile find_host(const Profile& profile, const HostIdentity& identity) {
  const auto found = std::ranges::find(profile.hosts, identity, &HostProfile::identity);
  return found == profile.hosts.end() ? HostProfile{.identity = identity} : *found;
}

std::optional<DeviceProfile> find_device(const Profile& profile, const std::string& signature,
                                         const std::optional<std::string>& name) {
  for (const bool works : {true, false}) {
    for (const DeviceProfile& entry : profile.devices) {
      if (entry.signature == signature && entry.failure.empty() == works &&
          entry.name == name.value_or(entry.name)) {
        return entry;
      }
    }
  }
  return std::nullopt;
}

std::optional<DeviceProfile> find_selected_device(const Profile& profile,
                                                  const std::string& signature,
                                                  const std::string& selection) {
  Profile fitting;
  std::ranges::copy_if(profile.devices, std::back_inserter(fitting.devices),
                       [&](const DeviceProfile& entry) { return has_selection(entry, selection); });
  if (auto entry = find_device(fitting, signature)) {
    return entry;
  }
  // An entry that records none is taken to be the default's, unless there is another card's too.
  const auto cards = std::ranges::count_if(profile.devices, [&](const DeviceProfile& entry) {
    return entry.signature == signature && entry.failure.empty();
  });
  auto entry = find_device(profile, signature);
  return entry && entry->selections.empty() && selection == default_selection && cards <= 1
             ? entry
             : std::nullopt;
}

void merge(Profile& profile, const Profile& newer) {
  // A selection leads to one card.
  for (const DeviceProfile& entry : newer.devices) {
    for (DeviceProfile& older : profile.devices) {
      if (older.signature == entry.signature && entry.failure.empty()) {
        std::erase_if(older.selections, [&](const std::string& selection) {
          return has_selection(entry, selection);
        });
      }
    }
  }
  merge_entries(profile.hosts, newer.hosts);
  merge_entries(profile.devices, newer.devices);
}

}  // namespace breakeven::calibration

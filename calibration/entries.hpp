#pragma once

#include <breakeven/profile.hpp>

#include <optional>
#include <string>

// Finding and merging the entries of a profile.
namespace breakeven::calibration {

/// How a device's signature ends: staging is as fast as the host's cores allow.
std::string host_signature(const HostIdentity& host);

/// The entry for a host, or an empty one.
HostProfile find_host(const Profile& profile, const HostIdentity& identity);

/// The newest entry with this signature, one that works before one that failed. If `name` is
/// given, it must match too.
std::optional<DeviceProfile> find_device(const Profile& profile, const std::string& signature,
                                         const std::optional<std::string>& name = {});

/// What a selection is called that leaves the choice of a device to the driver.
inline constexpr const char* default_selection = "default";

/// The entry of the card that a selection has led to before, or of its failure to find one.
std::optional<DeviceProfile> find_selected_device(const Profile& profile,
                                                  const std::string& signature,
                                                  const std::string& selection);

/// Puts the entries of `newer` first. Where both have an entry, curves that only the older one
/// has are kept, unless either says that the device failed.
void merge(Profile& profile, const Profile& newer);

}  // namespace breakeven::calibration

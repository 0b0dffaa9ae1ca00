#pragma once

#include "policy/pci_link.hpp"

#include <filesystem>
#include <string>

namespace breakeven::device {

/// What sysfs says about a card's link now. Reading it may wake the card.
LinkStatus link_status(const std::string& pci_address,
                       const std::filesystem::path& pci_devices = "/sys/bus/pci/devices");

}  // namespace breakeven::device

#include "device/pci_link.hpp"

#include "system/machine.hpp"

#include <sstream>

namespace breakeven::device {
namespace {

/// `which` is "max" or "current". The files hold "16.0 GT/s PCIe" or "Unknown", and "16" or "255".
PciLink read_link(const std::filesystem::path& folder, const std::string& which) {
  constexpr int widest = 32;
  PciLink link;
  std::istringstream text(system::first_line(folder / (which + "_link_width")) + " " +
                          system::first_line(folder / (which + "_link_speed")));
  text.imbue(std::locale::classic());
  text >> link.lanes >> link.gigatransfers;
  return link.known() && link.lanes <= widest ? link : PciLink{};
}

}  // namespace

LinkStatus link_status(const std::string& pci_address, const std::filesystem::path& pci_devices) {
  std::error_code error;
  const auto card = std::filesystem::canonical(pci_devices / pci_address, error);
  if (pci_address.empty() || error) {
    return {};
  }
  LinkStatus status{.card = read_link(card, "max"), .now = read_link(card, "current")};
  // A device's folder lies in those of the ports that lead to it.
  for (auto port = card.parent_path(); port.has_relative_path(); port = port.parent_path()) {
    status.slot = lesser(status.slot, read_link(port, "max"));
  }
  return status;
}

}  // namespace breakeven::device

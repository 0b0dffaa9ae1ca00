#include "device/pci_link.hpp"

#include "tests/support/temporary_folder.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace breakeven::testing {
namespace {

void describe_link(const std::filesystem::path& folder, const std::string& which, const char* speed,
                   int lanes) {
  std::filesystem::create_directories(folder);
  std::ofstream(folder / (which + "_link_speed")) << speed << '\n';
  std::ofstream(folder / (which + "_link_width")) << lanes << '\n';
}

TEST(PciLinks, HaveTheirGenerationsNamesAndRates) {
  int generation = 0;
  for (const double speed : {2.5, 5.0, 8.0, 16.0, 32.0, 64.0}) {
    EXPECT_EQ((PciLink{speed, 1}.generation()), ++generation);
  }
  EXPECT_EQ((PciLink{16, 8}.name()), "PCIe 4 x8");
  EXPECT_DOUBLE_EQ((PciLink{2.5, 16}.bytes_per_second()), 4e9);
  EXPECT_NEAR((PciLink{32, 16}.bytes_per_second()), 63e9, 0.1e9);
}

TEST(PciLinks, TheSlotIsTheLeastOfThePortsAboveTheCard) {
  const TemporaryFolder sys;
  const auto card = sys.path() / "root/switch/card";
  describe_link(sys.path() / "root", "max", "8.0 GT/s PCIe", 16);
  describe_link(sys.path() / "root/switch", "max", "16 GT/s", 8);
  describe_link(card, "max", "32.0 GT/s PCIe", 16);
  describe_link(card, "current", "2.5 GT/s PCIe", 4);
  std::filesystem::create_directory_symlink(card, sys.path() / "0000:3b:00.0");
  const LinkStatus status = device::link_status("0000:3b:00.0", sys.path());
  EXPECT_EQ(status.card, (PciLink{32, 16}));
  EXPECT_EQ(status.slot, (PciLink{8, 8}));
  EXPECT_EQ(status.now, (PciLink{2.5, 4}));
}

TEST(PciLinks, WhatAVirtualMachineHidesIsUnknown) {
  const TemporaryFolder sys;
  describe_link(sys.path() / "card", "max", "Unknown", 16);
  describe_link(sys.path() / "card", "current", "2.5 GT/s PCIe", 255);
  for (const char* address : {"card", "absent", ""}) {
    const LinkStatus status = device::link_status(address, sys.path());
    EXPECT_FALSE(status.card.known() || status.slot.known() || status.now.known()) << address;
  }
}

}  // namespace
}  // namespace breakeven::testing

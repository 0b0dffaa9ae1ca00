#pragma once

#include "device/device.hpp"
#include "device/nvidia_libraries.hpp"
#include "system/affinity.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace breakeven::device {

/// Whether load_backend() would open the CUDA module.
bool is_cuda(const std::filesystem::path& module);

/// Whether the machine has a card that this back end and process could see. It loads nothing, and
/// does not tell whether the card works.
bool may_have_card(const std::filesystem::path& module);

/// Why loading the back end would be for nothing, as far as that shows without trying; usually
/// empty.
std::string objection_to(const std::filesystem::path& module, const NvidiaFiles& files);

/// Opens a back-end module, or with an empty path the one installed beside the library. That gets
/// NVIDIA's `files`, or by default this process's own. Throws DeviceError with the cause.
Backend& load_backend(const std::filesystem::path& module,
                      const std::optional<NvidiaFiles>& files = {});

/// Names the back end, the machine's graphics cards and their drivers without loading anything.
/// It changes when a saved verdict on the devices might.
std::string hardware_signature(const std::filesystem::path& module);

/// Whether such a signature shows NVIDIA cards of one model only, so that it does not matter which
/// is chosen.
bool has_one_model(std::string_view signature);

/// The link that a card can reach, such as "32.0 GT/s PCIe x16"; empty if it is not known.
std::string connection_of(const std::string& pci_address);

/// The CPUs on a card's NUMA node; empty if they are not known.
system::Cpus local_cpus(const std::string& pci_address);

}  // namespace breakeven::device

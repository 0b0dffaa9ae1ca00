#include "device/loader.hpp"

#include "basics/formatted.hpp"
#include "device/nvidia_driver.hpp"
#include "system/machine.hpp"
#include "system/module.hpp"

#include <fmt/ranges.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

namespace breakeven::device {
namespace {

namespace fs = std::filesystem;

constexpr const char* pci_devices = "/sys/bus/pci/devices";

fs::path resolved(const fs::path& module) {
  return module.empty() ? system::module_path(BREAKEVEN_DEFAULT_BACKEND) : module;
}

constexpr const char* no_back_end =
    "this build has no GPU back end: no toolkit was found when it was built";

bool are_cards_hidden() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr && (*visible == '\0' || *visible == '-');
}

bool has_kernel_driver() {
  // The driver's node is made at its first use. The last is that of Windows' subsystem for Linux.
  constexpr std::array marks{"/dev/nvidiactl", "/proc/driver/nvidia/version", "/dev/dxg"};
  return std::ranges::any_of(marks, [](const char* mark) { return access(mark, F_OK) == 0; });
}

}  // namespace

bool is_cuda(const fs::path& module) {
  std::error_code ignored;
  return module.empty() && fs::exists(resolved(module), ignored);
}

bool may_have_card(const fs::path& module) {
  if (!module.empty()) {
    return true;
  }
  return is_cuda(module) && !are_cards_hidden() && has_kernel_driver();
}

std::string objection_to(const fs::path& module, const NvidiaFiles& files) {
  if (!is_cuda(module)) {
    return module.empty() ? no_back_end : "";
  }
  if (!has_kernel_driver() && files.driver.empty()) {
    return no_driver;
  }
  return are_cards_hidden() ? "CUDA_VISIBLE_DEVICES hides every card" : "";
}

Backend& load_backend(const fs::path& module, const std::optional<NvidiaFiles>& files) {
  void* entry = nullptr;
  if (is_cuda(module)) {
    entry = load_cuda_entry(files ? *files : own_nvidia_files(), BREAKEVEN_BACKEND_ENTRY_NAME);
  } else if (module.empty()) {
    throw DeviceError(no_back_end);
  }
  try {
    entry = entry != nullptr ? entry : system::load_entry(module, BREAKEVEN_BACKEND_ENTRY_NAME);
    return *reinterpret_cast<decltype(&BREAKEVEN_BACKEND_ENTRY)>(entry)();
  } catch (const Error& error) {
    throw DeviceError(formatted("loading the back end: {}", error.what()));
  }
}

std::string hardware_signature(const fs::path& module) {
  std::error_code ignored;
  std::set<std::string> cards;
  for (const auto& entry : fs::directory_iterator(pci_devices, ignored)) {
    const fs::path& card = entry.path();
    // Class 03 is every kind of display and 3D controller. Reading the link would wake the card.
    if (system::first_line(card / "class").starts_with("0x03")) {
      cards.insert(formatted("{}:{} {}", system::first_line(card / "vendor"),
                             system::first_line(card / "device"),
                             system::first_line(card / "driver/module/version")));
    }
  }
  const fs::path file = resolved(module);
  return formatted("{} [{}]", fs::exists(file, ignored) ? file.stem().string() : "none",
                   fmt::join(cards, ", "));
}

bool has_one_model(std::string_view signature) {
  constexpr std::string_view nvidia = "0x10de:";
  // Another back end's devices are not the cards on the bus.
  return signature.starts_with("cuda ") && signature.find(nvidia) != std::string_view::npos &&
         signature.find(nvidia) == signature.rfind(nvidia);
}

std::string connection_of(const std::string& pci_address) {
  const fs::path card = fs::path(pci_devices) / pci_address;
  const std::string speed = system::first_line(card / "max_link_speed");
  const std::string width = system::first_line(card / "current_link_width");
  return speed.empty() || width.empty() ? "" : formatted("{} x{}", speed, width);
}

system::Cpus local_cpus(const std::string& pci_address) {
  return system::parse_cpu_list(
      system::first_line(fs::path(pci_devices) / pci_address / "local_cpulist"));
}

}  // namespace breakeven::device

#include "system/pins.hpp"

#include "system/descriptor.hpp"
#include "system/own_cuda.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <array>
#include <fstream>

namespace breakeven::system {
namespace {

bool has_accounted_pins() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmPin:") {
      return !(status >> word) || word != "0";
    }
  }
  return true;
}

/// Linux's fixed numbers for /dev/null and its kin, and for terminals.
bool is_plain_device(unsigned int number) {
  return number == 1 || number == 4 || number == 5 || (number >= 136 && number <= 143);
}

bool may_pin(int descriptor, const std::string& target) {
  struct stat status {};
  // By its path, since another thread may be closing it.
  if (stat(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), &status) != 0) {
    return false;  // It has been closed.
  }
  if (S_ISSOCK(status.st_mode)) {
    int domain = 0;
    socklen_t size = sizeof domain;
    getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &domain, &size);
    return domain == AF_XDP || domain == AF_RDS;
  }
  return S_ISCHR(status.st_mode)
             ? !is_plain_device(major(status.st_rdev))
             : target.starts_with("anon_inode:") && (target.find("io_uring") != std::string::npos ||
                                                     target.find("vfio") != std::string::npos);
}

bool has_mapped(const std::vector<Mapping>& mappings, std::string_view name) {
  return std::ranges::any_of(mappings, [&](const Mapping& mapping) {
    return mapping.name.find(name) != std::string::npos;
  });
}

}  // namespace

std::string why_pages_may_be_pinned(const std::vector<Mapping>& mappings) {
  if (has_accounted_pins()) {
    return "the program has pinned memory, which hardware can change unseen";
  }
  const auto through = [](const std::string& name) {
    return "the program uses " + name + ", through which hardware can change memory unseen";
  };
  // Rings outlive their descriptors. NVIDIA's other drivers share CUDA's device files.
  constexpr std::array signs{"[aio]", "[io_uring]", "libnvidia-opencl", "libnvidia-glcore",
                             "libnvidia-eglcore"};
  for (const char* sign : signs) {
    if (has_mapped(mappings, sign)) {
      return through(sign);
    }
  }
  // The driver does not count its pins in VmPin. It is open for our sake only if we drive the card.
  const bool drives_card =
      has_mapped(mappings, "/breakeven/cuda.so") || has_mapped(mappings, "/breakeven/cuda-12.so");
  const std::map<int, std::string> descriptors = open_descriptors();
  if (descriptors.empty()) {
    return "the program's descriptors cannot be listed";
  }
  for (const auto& [number, target] : descriptors) {
    if (!(drives_card && target.starts_with("/dev/nvidia")) && may_pin(number, target)) {
      return through(target);
    }
  }
  const std::string user = drives_card ? user_of_cuda() : "";
  return user.empty() ? "" : through("CUDA in " + user);
}

}  // namespace breakeven::system

#include "system/pins.hpp"

#include "system/module.hpp"

#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <memory>

namespace breakeven::system {
namespace {

namespace fs = std::filesystem;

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

bool may_pin(const fs::path& descriptor, const std::string& target) {
  struct stat status {};
  if (stat(descriptor.c_str(), &status) != 0) {
    return false;  // It has been closed.
  }
  if (S_ISSOCK(status.st_mode)) {
    int domain = 0;
    socklen_t size = sizeof domain;
    getsockopt(std::stoi(descriptor.filename()), SOL_SOCKET, SO_DOMAIN, &domain, &size);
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

/// Asks the driver that is loaded, which does not count its pins in VmPin.
std::string cudas_objection(Span pages, bool is_ours) {
  using OfDevice = int (*)(int* value, int name, int device);
  using OfAddress = int (*)(unsigned count, const int* names, void** values, std::uintptr_t at);
  constexpr int reads_pageable_memory = 88;
  constexpr int memory_type = 2;
  constexpr int not_initialized = 3;
  const std::unique_ptr<void, int (*)(void*)> driver(
      open_library("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), dlclose);
  const auto find = [&](const char* name) { return driver ? dlsym(driver.get(), name) : nullptr; };
  const auto of_device = reinterpret_cast<OfDevice>(find("cuDeviceGetAttribute"));
  const auto of_address = reinterpret_cast<OfAddress>(find("cuPointerGetAttributes"));
  dlerror();
  if (of_device == nullptr || of_address == nullptr) {
    return "the CUDA driver cannot be asked what it has pinned";
  }
  // It refuses a kernel access to a mapping that is registered with a userfaultfd.
  if (int reads = 0; !is_ours && of_device(&reads, reads_pageable_memory, 0) == 0 && reads != 0) {
    return "the program's own CUDA kernels may read its ordinary memory";
  }
  for (std::uintptr_t page = pages.begin; page < pages.end; page += page_bytes()) {
    unsigned int type = 0;
    void* value = &type;
    if (const int error = of_address(1, &memory_type, &value, page); error != 0 || type != 0) {
      return error == not_initialized ? "" : "the program has pinned the matrix through CUDA";
    }
  }
  return "";
}

}  // namespace

std::string why_pages_may_be_pinned(Span pages, const std::vector<Mapping>& mappings) {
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
  std::error_code error;
  for (fs::directory_iterator entry("/proc/self/fd", error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code closed;
    const std::string target = fs::read_symlink(entry->path(), closed);
    if (!target.starts_with("/dev/nvidia") && may_pin(entry->path(), target)) {
      return through(target);
    }
  }
  if (error) {
    return "the program's descriptors cannot be listed: " + error.message();
  }
  return has_mapped(mappings, "/libcuda.so")
             ? cudas_objection(pages, has_mapped(mappings, "/breakeven/cuda.so"))
             : "";
}

}  // namespace breakeven::system

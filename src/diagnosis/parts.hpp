#pragma once

#include "diagnosis/rig.hpp"
#include "transfer/runtime.hpp"

// The parts of a device's probe. Each adds its figures to `result`, and throws DeviceError if the
// device fails or a copy is wrong.
namespace breakeven::diagnosis {

// Both directions, over a sweep of sizes.
void probe_pinned(Rig& rig, DeviceProbe& result);
void probe_huge_pages(Rig& rig, DeviceProbe& result);
void probe_pageable(Rig& rig, DeviceProbe& result);
/// Pageable memory through a transfer runtime with these limits.
void probe_staged(Rig& rig, const transfer::RuntimeLimits& limits, DeviceProbe& result);

/// Over the link and within the device, beside the copy engine's time within it.
void probe_copy_kernel(Rig& rig, DeviceProbe& result);

void probe_latencies(Rig& rig, DeviceProbe& result);
void probe_allocations(Rig& rig, DeviceProbe& result);

/// To another device, whose index is `index`.
void probe_peer(Rig& rig, int index, device::Device& peer, DeviceProbe& result);

/// A file with no name, so that it clashes with nothing and is gone however the process ends.
class ScratchFile {
 public:
  /// Throws Error.
  explicit ScratchFile(std::filesystem::path folder);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  std::filesystem::path folder_;
  int descriptor_;
};

/// Writes the pattern to the file, and times reading it into the device. Throws Error if the file
/// system fails.
void probe_file(Rig& rig, const ScratchFile& file, DeviceProbe& result);

}  // namespace breakeven::diagnosis

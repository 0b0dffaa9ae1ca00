#include "diagnosis/probe.hpp"

#include "basics/formatted.hpp"
#include "device/loader.hpp"
#include "diagnosis/parts.hpp"
#include "system/machine.hpp"

#include <future>
#include <numeric>

namespace breakeven::diagnosis {
namespace {

std::vector<int> allowed_devices(const Options& options, std::size_t visible) {
  std::vector<int> all(visible);
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> allowed;
  for (const int index : options.devices.value_or(all)) {
    if (std::ranges::count(all, index) == 0) {
      throw DeviceError(
          formatted("BREAKEVEN_DEVICES names device {}, but {} are visible", index, visible));
    }
    if (std::ranges::count(allowed, index) == 0) {
      allowed.push_back(index);
    }
  }
  if (allowed.empty()) {
    throw DeviceError("the driver sees no device");
  }
  return allowed;
}

/// As a Context would stage for this card.
transfer::RuntimeLimits staging_limits(const Options& options, const device::Identity& card) {
  constexpr std::size_t enough_cpus = 8;
  const system::Cpus near_cpus = system::cpus_to_bind(
      system::allowed_cpus(), device::local_cpus(card.pci_address), enough_cpus);
  int threads = system::usable_cores();
  for (const int limit : {options.threads, static_cast<int>(near_cpus.size())}) {
    threads = limit > 0 ? std::min(threads, limit) : threads;
  }
  return {options.pinned_memory.of(system::physical_memory_bytes()), 0, threads, near_cpus};
}

class Prober {
 public:
  Prober(const Options& options, const ProbeSettings& settings)
      : options_(options), settings_(settings) {
    if (!settings.folder.empty()) {
      file_.emplace(settings.folder);
    }
  }

  std::vector<DeviceProbe> run() {
    open_devices();
    for (std::size_t number = 0; number < devices_.size(); ++number) {
      if (devices_[number]) {
        // A thread of its own, since it is bound to the card's NUMA node.
        std::async(std::launch::async, [&] { probe_device(number); }).get();
      }
    }
    return std::move(results_);
  }

 private:
  struct Step {
    std::string name;
    std::function<void()> run;
  };

  void open_devices() {
    if (options_.devices && options_.devices->empty()) {
      throw DeviceError("BREAKEVEN_DEVICES allows none");
    }
    device::Backend& backend = device::load_backend(options_.backend);
    const std::vector<std::string> names = backend.device_names();
    for (const int index : allowed_devices(options_, names.size())) {
      DeviceProbe& result = results_.emplace_back(DeviceProbe{.index = index});
      result.identity.name = names[index];
      devices_.emplace_back();
      try {
        auto device = backend.open(index);
        result.identity = device->identity();
        result.free_bytes = device->make_instruments()->free_bytes();
        devices_.back() = std::move(device);
      } catch (const DeviceError& error) {
        result.failure = error.what();
      }
    }
  }

  void probe_device(std::size_t number) {
    DeviceProbe& result = results_[number];
    const transfer::RuntimeLimits limits = staging_limits(options_, result.identity);
    system::bind_thread(limits.cpus);
    std::string current = "setting up";
    try {
      const auto instruments = devices_[number]->make_instruments();
      Rig rig(*devices_[number], *instruments, settings_);
      if (!rig.kernel_problem().empty()) {
        result.skipped.push_back(
            {"kernels", rig.kernel_problem() + "; so bandwidths include the time to enqueue"});
      }
      const std::vector<Step> steps = steps_for(rig, limits, result);
      for (std::size_t i = 0; i < steps.size(); ++i) {
        current = steps[i].name;
        show(number, current, static_cast<double>(i) / static_cast<double>(steps.size()));
        try {
          steps[i].run();
        } catch (const OutOfMemory& error) {
          result.skipped.push_back({current, error.what()});
        }
        rig.stream().synchronize();  // A lost device must not pass for one that lacks a feature.
      }
    } catch (const Error& error) {
      result.failure = current + ": " + error.what();
    }
  }

  std::vector<Step> steps_for(Rig& rig, const transfer::RuntimeLimits& limits,
                              DeviceProbe& result) {
    std::vector<Step> steps{{"pinned", [&] { probe_pinned(rig, result); }},
                            {"huge_page", [&] { probe_huge_pages(rig, result); }},
                            {"pageable", [&] { probe_pageable(rig, result); }},
                            {"staged", [&] { probe_staged(rig, limits, result); }},
                            {"copy_kernel", [&] { probe_copy_kernel(rig, result); }},
                            {"latency", [&] { probe_latencies(rig, result); }},
                            {"allocation", [&] { probe_allocations(rig, result); }}};
    if (file_) {
      steps.push_back({"file", [&] { probe_file(rig, *file_, result); }});
    }
    const std::size_t without_peers = steps.size();
    for (std::size_t other = 0; other < devices_.size(); ++other) {
      const DeviceProbe& peer = results_[other];
      if (&peer != &result && peer.failure.empty()) {
        steps.push_back({formatted("peer {}", peer.index),
                         [&, other] { probe_peer(rig, peer.index, *devices_[other], result); }});
      }
    }
    if (steps.size() == without_peers) {
      result.skipped.push_back({"peer", "there is no other working device to copy to"});
    }
    return steps;
  }

  void show(std::size_t number, const std::string& step, double done) const {
    if (settings_.progress) {
      settings_.progress(
          formatted("GPU {}: {}", results_[number].index, step),
          (static_cast<double>(number) + done) / static_cast<double>(devices_.size()));
    }
  }

  const Options& options_;
  const ProbeSettings& settings_;
  std::optional<ScratchFile> file_;
  /// Null where one could not be opened.
  std::vector<std::unique_ptr<device::Device>> devices_;
  std::vector<DeviceProbe> results_;
};

}  // namespace

std::vector<DeviceProbe> probe(const Options& options, const ProbeSettings& settings) {
  return Prober(options, settings).run();
}

}  // namespace breakeven::diagnosis

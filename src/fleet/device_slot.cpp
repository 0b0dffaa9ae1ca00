#include "fleet/device_slot.hpp"

#include "basics/formatted.hpp"
#include "calibration/entries.hpp"
#include "calibration/probes.hpp"
#include "device/loader.hpp"
#include "device/nvidia_driver.hpp"
#include "system/guards.hpp"
#include "system/machine.hpp"

#include <fmt/ranges.h>

#include <sys/mman.h>

#include <algorithm>
#include <numeric>

namespace breakeven::fleet {
namespace {

/// One more than the fork generation that first loaded a back end; 0 if none has.
std::atomic<unsigned> loaded_in_generation{0};

bool inherited_backend() {
  const unsigned loaded = loaded_in_generation;
  return loaded != 0 && loaded != system::fork_generation() + 1;
}

std::shared_ptr<offload::ActiveDevice> activate(std::unique_ptr<device::Device> device,
                                                const Options& options, int threads, int sharers) {
  // Fewer cores than this cannot fill a link, and are better joined by those of another node.
  constexpr std::size_t enough_cpus = 8;
  const system::Cpus near_cpus = system::cpus_to_bind(
      system::allowed_cpus(), device::local_cpus(device->identity().pci_address), enough_cpus);
  threads = near_cpus.empty() ? threads : std::min(threads, static_cast<int>(near_cpus.size()));
  const std::size_t budget = options.device_memory.of(device->identity().memory_bytes);
  const transfer::RuntimeLimits limits{options.pinned_memory.of(system::physical_memory_bytes()),
                                       budget / std::min(sharers, most_pool_parts), threads,
                                       near_cpus};
  // After a fork its threads are gone, and during exit its libraries are: it is then left alone.
  const auto destroy = [generation = system::fork_generation()](offload::ActiveDevice* active) {
    if (const ExitPass pass; pass && generation == system::fork_generation()) {
      delete active;
    }
  };
  std::shared_ptr<offload::ActiveDevice> active(
      new offload::ActiveDevice(std::move(device), limits), destroy);
  calibration::warm_up(*active);
  return active;
}

}  // namespace

std::string selection_of(const Options& options, const std::optional<system::Rank>& rank) {
  std::vector<std::string> parts;
  if (options.devices) {
    parts.push_back(formatted("BREAKEVEN_DEVICES={}", fmt::join(*options.devices, ",")));
  }
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}) {
    if (const char* value = std::getenv(name)) {
      parts.push_back(formatted("{}={:.400}", name, value));
    }
  }
  if (rank && rank->local_number > 0) {
    parts.push_back(formatted("local rank {}", rank->local_number));
  }
  return parts.empty() ? calibration::default_selection : fmt::to_string(fmt::join(parts, " "));
}

DeviceSlot::DeviceSlot(Options options, int threads, const std::optional<system::Rank>& rank)
    : options_(std::move(options)),
      threads_(threads),
      rank_(rank),
      selection_(selection_of(options_, rank)),
      sharers_(rank ? rank->local_size : 1),
      is_parents_(inherited_backend()) {
  if (is_parents_) {
    unused_.push_back({"", "this process was forked after its parent had started the GPU"});
  } else if (options_.devices && options_.devices->empty()) {
    unused_.push_back({"", "BREAKEVEN_DEVICES allows none"});
  }
  if (!unused_.empty()) {
    state_ = DeviceState::absent;
  }
}

DeviceState DeviceSlot::state() const {
  const DeviceState state = state_;
  return state == DeviceState::ready && device_->retired() ? DeviceState::absent : state;
}

std::shared_ptr<offload::ActiveDevice> DeviceSlot::started() const {
  return state_ == DeviceState::ready ? device_ : nullptr;
}

void DeviceSlot::count_sharers(const std::string& uuid, int passed_over, int candidates) {
  if (!rank_ || !roster_) {
    return;
  }
  roster_->settle(uuid);
  // A rank that has not settled is taken to see the same devices, and to fail on the same ones.
  const int first = rank_->local_number % candidates;
  sharers_ = roster_->sharers(
      [&](int other) { return (other + candidates - first) % candidates <= passed_over; });
}

bool DeviceSlot::open_first_device() {
  // The program may have set a limit since the start began.
  const auto should_stop = [] { return is_ending() || system::is_short_of_addresses(); };
  if (should_stop()) {
    return false;
  }
  loaded_in_generation = system::fork_generation() + 1;
  std::optional<device::EarlyContext> context;
  // A rank's card is not known until they have been counted.
  if (!rank_ && device::is_cuda(options_.backend)) {
    device::start_driver();
    if (should_stop()) {
      return false;
    }
    context.emplace(options_.devices ? options_.devices->front() : 0);
  }
  device::Backend& backend = device::load_backend(options_.backend);
  close_gate_at_exit();
  if (should_stop()) {
    return false;
  }
  const std::vector<std::string> names = backend.device_names();
  close_gate_at_exit();
  if (should_stop()) {
    return false;
  }
  std::vector<int> all(names.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<int> allowed = options_.devices.value_or(all);
  std::vector<int> candidates;
  for (const int index : allowed) {
    if (index < 0 || index >= static_cast<int>(names.size())) {
      unused_.push_back({"", formatted("BREAKEVEN_DEVICES names device {}, but {} are visible",
                                       index, names.size())});
    } else {
      candidates.push_back(index);
    }
  }
  const auto count = static_cast<int>(candidates.size());
  for (int tried = 0; tried < count; ++tried) {
    const int index = candidates[((rank_ ? rank_->local_number : 0) + tried) % count];
    if (device_ && (rank_ || options_.reproducible)) {
      unused_.push_back({names[index], rank_ ? "each rank uses one device"
                                             : "a reproducible run uses one device"});
      continue;
    }
    if (device_) {
      spares_.push_back({index, names[index]});
      continue;
    }
    try {
      std::unique_ptr<device::Device> device = backend.open(index);
      count_sharers(device->identity().uuid, tried, count);
      device_ = activate(std::move(device), options_, threads_, sharers_);
      idle_watch_.emplace(device_->runtime().pool(MemorySpace::device), options_.idle_seconds);
    } catch (const DeviceError& error) {
      unused_.push_back({names[index], error.what()});
    }
  }
  for (const int index : all) {
    if (std::ranges::find(allowed, index) == allowed.end()) {
      unused_.push_back({names[index], "BREAKEVEN_DEVICES leaves it out"});
    }
  }
  if (allowed.empty()) {
    throw DeviceError("the driver sees no device");
  }
  return true;
}

std::shared_ptr<offload::ActiveDevice> DeviceSlot::start() {
  const auto is_pending = [&] {
    return state_ == DeviceState::stopped || state_ == DeviceState::starting;
  };
  if (is_pending()) {
    const std::lock_guard lock(start_mutex_);
    if (const ExitPass pass; pass && is_pending()) {
      state_ = DeviceState::starting;
      const system::QuietFloatingPoint quiet;
      const system::BlockedSignals signals;  // The driver starts threads of its own.
      const system::QuietWrites writes;      // And files.
      const system::Unbound unbound;
      canary_ = system::Descriptor(memfd_create("breakeven", MFD_CLOEXEC));
      // The driver goes on reading and writing its descriptors' numbers after they are closed.
      const auto placeholders = system::Descriptor::hold_low_numbers();
      const calibration::Stopwatch clock;
      // Which ranks the roster holds is a matter of timing.
      if (rank_ && !options_.reproducible) {
        roster_.emplace(*rank_);
      }
      bool is_settled = true;
      try {
        is_settled = open_first_device();
      } catch (const std::exception& error) {
        unused_.push_back({"", error.what()});
        found_nothing_ = true;
      }
      if (roster_ && !device_) {
        roster_->settle("");
      }
      if (!device_) {
        canary_ = {};
      }
      close_gate_at_exit();
      start_up_seconds_ = clock.seconds();
      state_ = device_      ? DeviceState::ready
               : is_settled ? DeviceState::absent
                            : DeviceState::stopped;
    }
  }
  if (const ExitPass pass; pass && state() == DeviceState::ready) {
    retire_if_disturbed();
    idle_watch_->resume();
  }
  return state() == DeviceState::ready ? device_ : nullptr;
}

void DeviceSlot::retire_if_disturbed() {
  try {
    if (canary_ && canary_.get() < 0) {
      throw DeviceError("the program has closed the driver's file descriptors");
    }
    device_->device().require_intact();
  } catch (const DeviceError& error) {
    device_->retire(error.what());
  }
}

void DeviceSlot::start_in_background() {
  DeviceState stopped = DeviceState::stopped;
  if (!state_.compare_exchange_strong(stopped, DeviceState::starting)) {
    return;
  }
  // With no thread to spare, it starts when one call repays the wait.
  starter_.run([this] { start(); }, BackgroundTask::Loads::libraries);
}

std::vector<UnusedDevice> DeviceSlot::unused() const {
  const DeviceState state = state_;
  if (state != DeviceState::ready && state != DeviceState::absent) {
    return {};
  }
  std::vector<UnusedDevice> list = unused_;
  if (device_ && device_->retired()) {
    list.insert(list.begin(),
                {device_->device().identity().name, "retired: " + device_->retirement_reason()});
  }
  return list;
}

}  // namespace breakeven::fleet

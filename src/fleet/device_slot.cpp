#include "fleet/device_slot.hpp"

#include "calibration/probes.hpp"
#include "device/loader.hpp"
#include "device/nvidia_driver.hpp"
#include "fleet/idle_watch.hpp"
#include "system/guards.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace breakeven::fleet {
namespace {

/// One more than the fork generation that first loaded a back end; 0 if none has.
std::atomic<unsigned> loaded_in_generation{0};

bool inherited_backend() {
  const unsigned loaded = loaded_in_generation;
  return loaded != 0 && loaded != system::fork_generation() + 1;
}

transfer::RuntimeLimits limits_for(const device::Identity& card, const Options& options,
                                   int threads, int sharers) {
  // Fewer cores than this cannot fill a link, and are better joined by those of another node.
  constexpr std::size_t enough_cpus = 8;
  const system::Cpus near_cpus = system::cpus_to_bind(
      system::allowed_cpus(), device::local_cpus(card.pci_address), enough_cpus);
  return {options.pinned_memory.of(system::physical_memory_bytes()),
          options.device_memory.of(card.memory_bytes) / std::min(sharers, most_pool_parts),
          near_cpus.empty() ? threads : std::min(threads, static_cast<int>(near_cpus.size())),
          near_cpus};
}

void add_traffic(TransferStatistics& sum, const TransferStatistics& more) {
  for (const auto way : {&TransferStatistics::uploads, &TransferStatistics::downloads}) {
    (sum.*way).staged_bytes += (more.*way).staged_bytes;
    (sum.*way).direct_bytes += (more.*way).direct_bytes;
    (sum.*way).chunks += (more.*way).chunks;
  }
}

}  // namespace

struct DeviceSlot::Running {
  Running(std::unique_ptr<device::Device> device, const transfer::RuntimeLimits& limits,
          double idle_seconds)
      : active(std::move(device), limits), idle_watch(active, idle_seconds) {}

  offload::ActiveDevice active;
  IdleWatch idle_watch;
};

DeviceSlot::DeviceSlot(Options options, int threads, const std::optional<system::Rank>& rank,
                       const std::optional<remote::Address>& server)
    : options_(std::move(options)),
      threads_(threads),
      rank_(rank),
      selection_(selection_of(options_, rank)),
      client_(server ? std::make_unique<remote::Client>(*server, likely_device(options_, rank),
                                                        options_.device_memory)
                     : nullptr),
      sharers_(rank ? rank->local_size : 1) {
  if (!client_ && inherited_backend()) {
    unused_.push_back({"", "this process was forked after its parent had started the GPU"});
  } else if (options_.devices && options_.devices->empty()) {
    unused_.push_back({"", "BREAKEVEN_DEVICES allows none"});
  }
  state_ = unused_.empty() ? DeviceState::stopped : DeviceState::absent;
}

DeviceState DeviceSlot::state() const {
  if (state_ == DeviceState::ready) {
    if (const std::lock_guard lock(mutex_);
        state_ == DeviceState::ready && running_->active.retired()) {
      state_ = client_ && client_->drop_if_lost() ? DeviceState::stopped : DeviceState::absent;
    }
  }
  return state_;
}

std::shared_ptr<DeviceSlot::Running> DeviceSlot::running() const {
  const std::lock_guard lock(mutex_);
  return running_;
}

std::shared_ptr<offload::ActiveDevice> DeviceSlot::started() const {
  const std::shared_ptr<Running> now = running();
  return now ? std::shared_ptr<offload::ActiveDevice>(now, &now->active) : nullptr;
}

TransferStatistics DeviceSlot::statistics() const {
  const std::lock_guard lock(mutex_);
  TransferStatistics sum =
      running_ ? running_->active.runtime().statistics() : TransferStatistics{};
  add_traffic(sum, lost_traffic_);
  return sum;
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

Search DeviceSlot::search(std::shared_ptr<Running>& running) {
  std::optional<device::EarlyContext> context;
  if (!client_) {
    loaded_in_generation = system::fork_generation() + 1;
    canary_ = system::Descriptor(memfd_create("breakeven", MFD_CLOEXEC));
    // A rank's card is not known until they have been counted.
    if (!rank_ && device::is_cuda(options_.backend)) {
      device::start_driver();
      context.emplace(options_.devices ? options_.devices->front() : 0);
    }
  }
  device::Backend& backend = client_ ? *client_ : device::load_backend(options_.backend);
  close_gate_at_exit();
  const std::vector<std::string> names = backend.device_names();
  close_gate_at_exit();
  // After a fork its threads are gone, and during exit its libraries are: it is then left alone.
  const auto destroy = [generation = system::fork_generation()](Running* ending) {
    if (const ExitPass pass; pass && generation == system::fork_generation()) {
      delete ending;
    }
  };
  return search_devices(names, options_, rank_, [&](int index, int passed_over, int candidates) {
    std::unique_ptr<device::Device> device = backend.open(index);
    count_sharers(device->identity().uuid, passed_over, candidates);
    const auto limits = limits_for(device->identity(), options_, threads_, sharers_);
    std::shared_ptr<Running> fresh(new Running(std::move(device), limits, options_.idle_seconds),
                                   destroy);
    calibration::warm_up(fresh->active);
    running = std::move(fresh);
  });
}

void DeviceSlot::open() {
  const system::QuietFloatingPoint quiet;
  std::optional<system::BlockedSignals> signals;
  if (!client_) {
    signals.emplace();  // The driver starts threads of its own.
  }
  const system::QuietWrites writes;
  const system::Unbound unbound;
  const calibration::Stopwatch clock;
  // Which ranks the roster holds is a matter of timing.
  if (rank_ && !options_.reproducible && !roster_) {
    roster_.emplace(*rank_);
  }
  std::shared_ptr<Running> fresh;
  Search found;
  try {
    do {
      found = search(fresh);
    } while (!fresh && client_ && client_->drop_if_lost());
  } catch (const std::exception& error) {
    found = {.spares = {}, .unused = {{"", error.what()}}};
    found_nothing_ = dynamic_cast<const remote::NoServer*>(&error) == nullptr;
  }
  close_gate_at_exit();
  start_up_seconds_ = client_ ? client_->start_up_seconds() : clock.seconds();
  if (!fresh) {
    canary_ = {};
    if (roster_) {
      roster_->settle("");
    }
    if (client_) {
      client_->leave();
    }
  }
  const std::lock_guard lock(mutex_);
  unused_ = std::move(found.unused);
  is_running_the_latest_ = fresh != nullptr;
  state_ = fresh ? DeviceState::ready : DeviceState::absent;
  if (fresh && running_) {
    add_traffic(lost_traffic_, running_->active.runtime().statistics());
  } else if (fresh) {
    spares_ = std::move(found.spares);
  }
  if (fresh) {
    running_.swap(fresh);
    has_started_ = true;
  }
}

std::shared_ptr<offload::ActiveDevice> DeviceSlot::start() {
  const auto is_pending = [&] {
    const DeviceState now = state();
    return now == DeviceState::stopped || now == DeviceState::starting;
  };
  if (is_pending() && !system::is_short_of_addresses()) {
    close_gate_at_exit();
    const std::lock_guard lock(start_mutex_);
    if (const ExitPass pass; pass && is_pending()) {
      state_ = DeviceState::starting;
      open();
    }
  }
  if (const ExitPass pass; pass && state() == DeviceState::ready) {
    retire_if_disturbed();
    running()->idle_watch.resume();
  }
  return state() == DeviceState::ready ? started() : nullptr;
}

void DeviceSlot::retire_if_disturbed() {
  const auto active = started();
  try {
    if (canary_ && canary_.get() < 0) {
      throw DeviceError("the program has closed the driver's file descriptors");
    }
    active->device().require_intact();
  } catch (const DeviceError& error) {
    active->retire(error.what());
  }
}

void DeviceSlot::ask_server() {
  if (DeviceState stopped = DeviceState::stopped;
      client_ && state_.compare_exchange_strong(stopped, DeviceState::starting)) {
    client_->request();
  }
}

bool DeviceSlot::await_server(Seconds limit) {
  using Progress = remote::Client::Progress;
  if (!client_ || state() != DeviceState::starting) {
    return false;
  }
  const Progress progress = client_->await(limit);
  if (progress == Progress::failed) {
    start();
  } else if (const std::unique_lock lock(start_mutex_, std::try_to_lock);
             lock && progress == Progress::unconnected && state_ == DeviceState::starting) {
    state_ = DeviceState::stopped;
  }
  return progress == Progress::prepared;
}

void DeviceSlot::look_for_server() {
  if (!client_) {
    return;
  }
  if (const std::lock_guard lock(mutex_); state_ == DeviceState::ready && client_->drop_if_lost()) {
    running_->active.retire(client_->last_loss());
  }
  await_server();
  if (DeviceState stopped = state(); stopped == DeviceState::stopped && client_->join()) {
    state_.compare_exchange_strong(stopped, DeviceState::starting);
  }
}

std::vector<UnusedDevice> DeviceSlot::unused() const {
  const std::lock_guard lock(mutex_);
  std::vector<UnusedDevice> list = unused_;
  if (is_running_the_latest_ && running_->active.retired()) {
    offload::ActiveDevice& lost = running_->active;
    list.insert(list.begin(),
                {lost.device().identity().name, "retired: " + lost.retirement_reason()});
  }
  return list;
}

}  // namespace breakeven::fleet

#include "fleet/fleet.hpp"

#include "basics/formatted.hpp"
#include "basics/variables.hpp"
#include "system/module.hpp"

namespace breakeven::fleet {

bool is_served(const Options& options) { return options.server || system::is_sealed_core(); }

Fleet::Booking::Booking(Fleet& fleet, std::size_t number, double seconds)
    : fleet_(fleet), number_(number), seconds_(seconds) {
  const std::lock_guard lock(fleet.mutex_);
  Load& load = fleet.loads_[number];
  queued_seconds_ = std::min(load.seconds, seconds);
  load.seconds += seconds;
  began_alone_ = load.calls++ == 0;
  serial_ = ++load.bookings;
}

Fleet::Booking::~Booking() {
  const std::lock_guard lock(fleet_.mutex_);
  Load& load = fleet_.loads_[number_];
  load.seconds = --load.calls == 0 ? 0 : load.seconds - seconds_;
}

bool Fleet::Booking::was_shared() const {
  const std::lock_guard lock(fleet_.mutex_);
  return !began_alone_ || fleet_.loads_[number_].bookings != serial_;
}

Fleet::Fleet(const Options& options, int threads, const std::optional<system::Rank>& rank)
    : options_(options),
      threads_(threads),
      server_(is_served(options) ? std::optional(remote::Address::of(options)) : std::nullopt),
      scout_(slots_.emplace_back(options, threads, rank, server_)) {
  if (server_) {
    remote::announce_first_call(*server_);
  }
}

std::size_t Fleet::size() {
  if (scout_.has_started() && !scout_.spares().empty()) {
    std::call_once(enlisted_, [&] {
      for (const Spare& spare : scout_.spares()) {
        Options own = options_;
        own.devices = {spare.index};
        after_start_.push_back(
            &slots_.emplace_back(std::move(own), threads_, std::nullopt, server_));
      }
      known_ = &after_start_;
    });
  }
  return known_.load()->size();
}

std::size_t Fleet::lead() {
  for (std::size_t number = 0; number < size(); ++number) {
    if ((*this)[number].state() != DeviceState::absent) {
      return number;
    }
  }
  return 0;
}

std::vector<std::size_t> Fleet::in_play() {
  std::vector<std::size_t> numbers{lead()};
  for (std::size_t number = numbers.front() + 1; number < size(); ++number) {
    if ((*this)[number].state() == DeviceState::ready) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

bool Fleet::has_lost_device() {
  for (std::size_t number = 0; number < size(); ++number) {
    if (DeviceSlot& slot = (*this)[number]; slot.has_started() &&
                                            (slot.state() != DeviceState::ready || !slot.start()) &&
                                            slot.state() == DeviceState::absent) {
      return true;
    }
  }
  return false;
}

std::size_t Fleet::started_count() {
  std::size_t count = 0;
  for (std::size_t number = 0; number < size(); ++number) {
    count += (*this)[number].has_started() ? 1 : 0;
  }
  return count;
}

std::optional<std::size_t> Fleet::number_of(const offload::ActiveDevice* device) {
  for (std::size_t number = 0; device != nullptr && number < size(); ++number) {
    if ((*this)[number].started().get() == device) {
      return number;
    }
  }
  return std::nullopt;
}

void Fleet::start_all() {
  for (std::size_t number = 0; number < size(); ++number) {
    (*this)[number].start();
  }
}

void Fleet::look_for_servers() {
  for (std::size_t number = lead(), first = number; server_ && number < size(); ++number) {
    DeviceSlot& slot = (*this)[number];
    if (number == first || slot.state() == DeviceState::ready) {
      slot.look_for_server();
    } else if (slot.await_server()) {
      slot.start();
    }
  }
}

std::string Fleet::server_status() {
  const DeviceSlot& slot = leader();
  const remote::Client* client = slot.client();
  if (client == nullptr) {
    return "not used, since the C++ API drives the GPU itself";
  }
  if (slot.state() == DeviceState::absent) {
    return "not used: " + slot.unused().front().reason;
  }
  return slot.has_started() ? formatted("process {}", client->server()) : server_not_needed;
}

DeviceSlot* Fleet::stopped_spare() {
  for (std::size_t number = 1; number < size(); ++number) {
    if ((*this)[number].state() == DeviceState::stopped) {
      return &(*this)[number];
    }
  }
  return nullptr;
}

double Fleet::backlog_seconds(std::size_t number) {
  const std::lock_guard lock(mutex_);
  return loads_[number].seconds;
}

std::vector<UnusedDevice> Fleet::unused() {
  std::vector<UnusedDevice> list = scout_.unused();
  for (std::size_t number = 1; number < size(); ++number) {
    const DeviceSlot& slot = (*this)[number];
    if (slot.state() == DeviceState::absent) {
      list.push_back(slot.unused().front());
    } else if (slot.state() != DeviceState::ready) {
      list.push_back({scout_.spares()[number - 1].name, "it starts once there is work for it"});
    }
  }
  return list;
}

}  // namespace breakeven::fleet

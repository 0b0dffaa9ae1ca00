#include "fleet/fleet.hpp"

namespace breakeven::fleet {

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
    : options_(options), threads_(threads), scout_(slots_.emplace_back(options, threads, rank)) {}

std::size_t Fleet::size() {
  if (scout_.has_spares()) {
    std::call_once(enlisted_, [&] {
      for (const DeviceSlot::Spare& spare : scout_.spares()) {
        Options own = options_;
        own.devices = {spare.index};
        after_start_.push_back(&slots_.emplace_back(std::move(own), threads_, std::nullopt));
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
    if ((*this)[number].has_started() && !(*this)[number].start()) {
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

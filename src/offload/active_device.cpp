#include "offload/active_device.hpp"

#include "basics/variables.hpp"

#include <cstdlib>
#include <fstream>

namespace breakeven::offload {
namespace {

constexpr int most_lanes = 4;
constexpr int most_failures_in_a_row = 3;

const char* const retirements_file = std::getenv(retirements_variable);

}  // namespace

ActiveDevice::ActiveDevice(std::unique_ptr<device::Device> device,
                           const transfer::RuntimeLimits& limits)
    : device_(std::move(device)), runtime_(*device_, limits) {
  spare_lanes_.reserve(most_lanes);
}

void ActiveDevice::GiveBack::operator()(Lane* lane) const noexcept {
  const std::lock_guard lock(owner->mutex_);
  owner->spare_lanes_.emplace_back(lane);
  --owner->lanes_in_use_;
  owner->lane_returned_.notify_one();
}

ActiveDevice::LaneLease ActiveDevice::take_lane() {
  std::unique_lock lock(mutex_);
  lane_returned_.wait(lock, [&] { return lanes_in_use_ < most_lanes; });
  if (spare_lanes_.empty()) {
    spare_lanes_.push_back(std::make_unique<Lane>());
  }
  LaneLease lane(spare_lanes_.back().release(), GiveBack{this});
  spare_lanes_.pop_back();
  ++lanes_in_use_;
  lock.unlock();
  if (!lane->kernels) {
    lane->stream = device_->make_stream();
    lane->kernels = device_->make_kernels(*lane->stream);
  }
  return lane;
}

void ActiveDevice::release_lanes() {
  const std::lock_guard lock(mutex_);
  spare_lanes_.clear();
}

void ActiveDevice::note_failure(const std::string& message) {
  if (++failures_in_a_row_ >= most_failures_in_a_row) {
    retire(message);
  }
}

void ActiveDevice::retire(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (!retired()) {
    retirement_reason_ = reason;
    retired_.store(true, std::memory_order_release);
    if (retirements_file != nullptr) {
      std::ofstream(retirements_file, std::ios::app)
          << (device_->identity().simulated ? "simulated" : "cuda") << " device retired: " << reason
          << '\n';
    }
  }
}

std::string ActiveDevice::retirement_reason() const {
  const std::lock_guard lock(mutex_);
  return retirement_reason_;
}

}  // namespace breakeven::offload

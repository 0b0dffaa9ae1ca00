#pragma once

#include "transfer/runtime.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace breakeven::offload {

/// A compute stream with its own library handles. One call uses it at a time.
struct Lane {
  std::unique_ptr<device::Stream> stream;
  std::unique_ptr<device::Kernels> kernels;
};

enum class Verdict : std::uint8_t { none, passed, failed };

/// A device that has started: its transfer runtime, its lanes and its health. Thread-safe.
class ActiveDevice {
  struct GiveBack {
    ActiveDevice* owner;
    void operator()(Lane* lane) const noexcept;
  };

 public:
  using LaneLease = std::unique_ptr<Lane, GiveBack>;

  ActiveDevice(std::unique_ptr<device::Device> device, const transfer::RuntimeLimits& limits);

  [[nodiscard]] device::Device& device() { return *device_; }
  [[nodiscard]] transfer::Runtime& runtime() { return runtime_; }

  /// Waits if all are in use: more calls at once would only share the same link.
  LaneLease take_lane();

  /// Destroys those that are not in use.
  void release_lanes();

  /// Counts a call's end. Several failures in a row retire the device.
  void note_success() { failures_in_a_row_ = 0; }
  void note_failure(const std::string& message);

  /// Of the trial of this call's method and type.
  [[nodiscard]] std::atomic<Verdict>& verdict_on(const Call& call) {
    return verdicts_.at(static_cast<std::size_t>(call.method))
        .at(static_cast<std::size_t>(call.scalar));
  }

  /// Takes the device out of use for good. The first reason stands.
  void retire(const std::string& reason);
  [[nodiscard]] bool retired() const { return retired_.load(std::memory_order_acquire); }
  [[nodiscard]] std::string retirement_reason() const;

 private:
  std::unique_ptr<device::Device> device_;
  transfer::Runtime runtime_;
  mutable std::mutex mutex_;
  std::condition_variable lane_returned_;
  std::vector<std::unique_ptr<Lane>> spare_lanes_;
  int lanes_in_use_ = 0;
  std::atomic<int> failures_in_a_row_{0};
  std::array<std::array<std::atomic<Verdict>, 4>, method_count> verdicts_{};
  std::atomic<bool> retired_{false};
  std::string retirement_reason_;
};

}  // namespace breakeven::offload

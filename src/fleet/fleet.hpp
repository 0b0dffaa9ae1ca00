#pragma once

#include "fleet/device_slot.hpp"

#include <deque>
#include <map>

namespace breakeven::fleet {

/// Whether a process with these options reaches its cards through a server. The drop-in's own core
/// always does, since it has entered the program unasked.
[[nodiscard]] bool is_served(const Options& options);

/// All the devices that a process may use, and how busy each is. Number 0 is the one that starts
/// first, and the others are known only once it has. Thread-safe.
class Fleet {
 public:
  /// A call's claim on a device's time.
  class Booking {
   public:
    Booking(Fleet& fleet, std::size_t number, double seconds);
    Booking(const Booking&) = delete;
    Booking& operator=(const Booking&) = delete;
    ~Booking();

    /// Whether any other call has had the device meanwhile.
    [[nodiscard]] bool was_shared() const;

    /// How much sooner the call could have ended on a device of its own.
    [[nodiscard]] double queued_seconds() const { return queued_seconds_; }

   private:
    Fleet& fleet_;
    std::size_t number_;
    double seconds_;
    double queued_seconds_;
    bool began_alone_;
    std::uint64_t serial_;
  };

  Fleet(const Options& options, int threads, const std::optional<system::Rank>& rank);

  [[nodiscard]] std::size_t size();
  [[nodiscard]] DeviceSlot& operator[](std::size_t number) { return *(*known_.load())[number]; }

  /// The first device that is not absent, or else 0.
  [[nodiscard]] std::size_t lead();
  [[nodiscard]] DeviceSlot& leader() { return (*this)[lead()]; }
  [[nodiscard]] DeviceState state() { return leader().state(); }

  /// Those that a call may be sent to now: the lead, and after it any other that is ready.
  [[nodiscard]] std::vector<std::size_t> in_play();

  /// Whether any has started and been retired since, which it first looks into.
  [[nodiscard]] bool has_lost_device();

  /// The ranks that share a budget. A rank has only one device.
  [[nodiscard]] int sharers() const { return scout_.sharers(); }

  [[nodiscard]] std::size_t started_count();

  /// The number of one that has started; empty for another Context's.
  [[nodiscard]] std::optional<std::size_t> number_of(const offload::ActiveDevice* device);

  void start_all();

  /// Catches up with what the servers have done. It makes a system call or two.
  void look_for_servers();

  /// Which server is in use, or why none is.
  [[nodiscard]] std::string server_status();

  /// The next device to start after the first, or null if there is none.
  [[nodiscard]] DeviceSlot* stopped_spare();

  /// Held from looking at the backlogs to booking, so that calls at the same moment see each other.
  /// With one device there is no choice, and it holds nothing.
  [[nodiscard]] std::unique_lock<std::mutex> lock_choice() {
    return size() > 1 ? std::unique_lock(choosing_) : std::unique_lock<std::mutex>();
  }

  /// The predicted time of the calls that are on a device now.
  [[nodiscard]] double backlog_seconds(std::size_t number);

  /// Why each is not in use.
  [[nodiscard]] std::vector<UnusedDevice> unused();

 private:
  struct Load {
    double seconds = 0;
    int calls = 0;
    std::uint64_t bookings = 0;
  };

  const Options& options_;
  int threads_;
  std::optional<remote::Address> server_;
  std::deque<DeviceSlot> slots_;
  /// The one whose start finds out what devices there are.
  DeviceSlot& scout_;
  std::once_flag enlisted_;
  /// Calls read the list without a lock, so the longer one replaces it whole.
  std::vector<DeviceSlot*> before_start_{&scout_};
  std::vector<DeviceSlot*> after_start_{&scout_};
  std::atomic<const std::vector<DeviceSlot*>*> known_{&before_start_};
  std::mutex choosing_;
  std::mutex mutex_;
  std::map<std::size_t, Load> loads_;
};

}  // namespace breakeven::fleet

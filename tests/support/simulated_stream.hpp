#pragma once

#include "device/device.hpp"
#include "system/rest_at_fork.hpp"
#include "tests/support/simulation.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

namespace breakeven::testing {

/// One simulated device's memory and health.
class Card {
 public:
  explicit Card(int index) : index_(index) {}
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;
  ~Card();

  /// Counts a call, and throws if it is the one to fail or the card is lost.
  void enter(const char* step, bool allocates = false);
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] bool lost() const { return lost_; }

  /// Fills it with NaN.
  std::byte* allocate(MemorySpace space, std::size_t bytes);
  void release(MemorySpace space, std::byte* data);

  /// The caller's own memory counts as pinned meanwhile.
  void pin(const std::byte* data, std::size_t bytes);
  void unpin(const std::byte* data);

  /// Aborts unless the range lies in one device allocation, since no real device would survive it.
  void expect_device_memory(const std::byte* data, std::size_t bytes);
  [[nodiscard]] bool is_device(const std::byte* data) { return holds(device_, data, 1); }
  [[nodiscard]] bool is_pinned(const std::byte* data, std::size_t bytes);

 private:
  using Allocations = std::map<const std::byte*, std::size_t>;
  bool holds(const Allocations& allocations, const std::byte* data, std::size_t bytes);

  int index_;
  std::atomic<bool> lost_{false};
  std::mutex mutex_;
  Allocations device_;
  Allocations pinned_;
};

/// One record of an event.
struct Mark {
  void reach();
  void wait();

  std::mutex mutex;
  std::condition_variable changed;
  bool reached = false;
  std::chrono::steady_clock::time_point time;
};

class SimulatedEvent final : public device::Event {
 public:
  explicit SimulatedEvent(Card& card) : card_(card) {}

  void record_on(void* foreign_stream) override;
  void wait() override;
  bool done() override;
  double seconds_since(device::Event& start) override;

  std::shared_ptr<Mark> mark;

 private:
  Card& card_;
  ForeignStream foreign_;
};

/// A real thread, which unlike a driver's ends before a fork, once it is idle.
class SimulatedStream final : public device::Stream {
 public:
  explicit SimulatedStream(Card& card);
  ~SimulatedStream() override;

  void upload(const device::Copy& copy) override;
  void download(const device::Copy& copy) override;
  void duplicate(const device::Copy& copy) override;
  void zero(std::byte* data, std::size_t bytes) override;
  void record(device::Event& event) override;
  void wait_for(device::Event& event) override;
  void synchronize() override;

  /// Queues work that is delayed, and dropped if the card is lost first.
  void enqueue(std::function<void()> work);

  static void copy_runs(const device::Copy& copy);

 private:
  void transfer(const device::Copy& copy, bool is_upload);
  void push(std::function<void()> work);
  std::shared_ptr<Mark> push_mark();
  void run();
  void rest();

  Card& card_;
  std::uint64_t random_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  bool is_working_ = false;
  /// It ends once it is no longer this one.
  std::thread thread_;
  std::optional<system::RestAtFork> rest_at_fork_;
};

}  // namespace breakeven::testing

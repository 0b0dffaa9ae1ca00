#include "tests/support/simulated_stream.hpp"

#include "system/guards.hpp"
#include "tests/support/simulation.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace breakeven::testing {

void Card::enter(const char* step, bool allocates) {
  Simulation& dials = *breakeven_simulation();
  const bool is_watched = dials.failing_device < 0 || dials.failing_device == index_;
  const bool fails = is_watched && dials.calls++ == dials.fail_at;
  if (fails && dials.fail_by_signal != 0) {
    kill(getpid(), dials.fail_by_signal);
    return;
  }
  if (fails && dials.fail_for_good) {
    lost_ = true;
  }
  if (fails && allocates && !lost_) {
    throw OutOfMemory(std::string(step) + ": simulated shortage");
  }
  if (fails || lost_) {
    throw DeviceError(std::string(step) + ": simulated failure");
  }
}

// OpenBLAS 0.3.21's complex gemv reads a column past a matrix, which must be mapped. The sanitizer
// has margins of its own, and must see any overrun of ours.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t margin_bytes = 0;
#else
constexpr std::size_t margin_bytes = 64 << 10;
#endif

std::byte* Card::allocate(MemorySpace space, std::size_t bytes) {
  enter("allocating", true);
  Simulation& dials = *breakeven_simulation();
  const bool pinned = space == MemorySpace::pinned;
  auto& used = pinned ? dials.pinned_bytes : dials.device_bytes;
  if (used + bytes > (pinned ? dials.pinned_bytes_available : dials.device_bytes_available)) {
    throw OutOfMemory("allocating: the simulated memory is full");
  }
  auto* data = new std::byte[bytes + margin_bytes];
  std::memset(data, 0xff, bytes);
  used += bytes;
  const std::lock_guard lock(mutex_);
  (pinned ? pinned_ : device_)[data] = bytes;
  return data;
}

void Card::release(MemorySpace space, std::byte* data) {
  Simulation& dials = *breakeven_simulation();
  const bool pinned = space == MemorySpace::pinned;
  const std::lock_guard lock(mutex_);
  (pinned ? dials.pinned_bytes : dials.device_bytes) -=
      (pinned ? pinned_ : device_).extract(data).mapped();
  delete[] data;
}

void Card::pin(const std::byte* data, std::size_t bytes) {
  enter("pinning memory in place", true);
  const std::lock_guard lock(mutex_);
  pinned_[data] = bytes;
}

void Card::unpin(const std::byte* data) {
  const std::lock_guard lock(mutex_);
  pinned_.erase(data);
}

Card::~Card() {
  // What was abandoned after a failure goes with its device, as on a real one.
  for (const MemorySpace space : {MemorySpace::pinned, MemorySpace::device}) {
    Allocations& allocations = space == MemorySpace::pinned ? pinned_ : device_;
    while (!allocations.empty()) {
      release(space, const_cast<std::byte*>(allocations.begin()->first));
    }
  }
}

bool Card::holds(const Allocations& allocations, const std::byte* data, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto next = allocations.upper_bound(data);
  return next != allocations.begin() &&
         data + bytes <= std::prev(next)->first + std::prev(next)->second;
}

void Card::expect_device_memory(const std::byte* data, std::size_t bytes) {
  if (bytes > 0 && !holds(device_, data, bytes)) {
    static_cast<void>(std::fputs("simulated device: access outside device memory\n", stderr));
    std::abort();
  }
}

bool Card::is_pinned(const std::byte* data, std::size_t bytes) {
  return holds(pinned_, data, bytes);
}

void Mark::reach() {
  const std::lock_guard lock(mutex);
  time = std::chrono::steady_clock::now();
  reached = true;
  changed.notify_all();
}

void Mark::wait() {
  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return reached; });
}

// Waits end by checking the card, so that work which was dropped is never taken as done.
void SimulatedEvent::record_on(void* foreign_stream) {
  card_.enter("following the program's stream");
  foreign_ =
      foreign_stream != nullptr ? *static_cast<ForeignStream*>(foreign_stream) : ForeignStream();
}

void SimulatedEvent::wait() {
  if (foreign_.valid()) {
    foreign_.wait();
  }
  if (mark) {
    mark->wait();
  }
  card_.enter("waiting for an event");
}

bool SimulatedEvent::done() {
  if (mark) {
    const std::lock_guard lock(mark->mutex);
    if (!mark->reached) {
      return false;
    }
  }
  card_.enter("polling an event");
  return true;
}

double SimulatedEvent::seconds_since(device::Event& start) {
  card_.enter("timing an event");
  return std::chrono::duration<double>(mark->time - static_cast<SimulatedEvent&>(start).mark->time)
      .count();
}

SimulatedStream::SimulatedStream(Card& card) : card_(card) {
  static std::atomic<std::uint64_t> seed{0};
  random_ = ++seed;
  rest_at_fork_.emplace([this] { rest(); });
}

SimulatedStream::~SimulatedStream() {
  rest_at_fork_.reset();
  rest();
}

void SimulatedStream::rest() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queue_.empty() && !is_working_; });
  std::thread ending = std::move(thread_);
  lock.unlock();
  changed_.notify_all();
  if (ending.joinable()) {
    ending.join();
  }
}

void SimulatedStream::run() {
  const auto is_current = [&] { return thread_.get_id() == std::this_thread::get_id(); };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, [&] { return !queue_.empty() || !is_current(); }), is_current()) {
    const std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    is_working_ = true;
    lock.unlock();
    work();
    lock.lock();
    is_working_ = false;
    changed_.notify_all();
  }
}

void SimulatedStream::push(std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    if (!thread_.joinable()) {
      thread_ = system::quiet_thread([this] { run(); });
    }
    queue_.push_back(std::move(work));
  }
  changed_.notify_all();
}

std::shared_ptr<Mark> SimulatedStream::push_mark() {
  auto mark = std::make_shared<Mark>();
  push([mark] { mark->reach(); });
  return mark;
}

void SimulatedStream::enqueue(std::function<void()> work) {
  push([this, work = std::move(work)] {
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    const int longest = breakeven_simulation()->longest_delay_us;
    // Most work is not delayed, so that the streams overtake each other in many ways.
    if (longest > 0 && (random_ >> 62U) == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds((random_ >> 32U) % longest));
    }
    if (!card_.lost()) {
      work();
    }
  });
}

void SimulatedStream::copy_runs(const device::Copy& copy) {
  if (Simulation& dials = *breakeven_simulation(); dials.copies++ == dials.dropped_copy) {
    return;
  }
  for (std::size_t run = 0; run < copy.height; ++run) {
    std::memcpy(copy.to + run * copy.to_pitch, copy.from + run * copy.from_pitch, copy.width);
  }
}

void SimulatedStream::duplicate(const device::Copy& copy) {
  card_.enter("copying");
  card_.expect_device_memory(copy.to, (copy.height - 1) * copy.to_pitch + copy.width);
  card_.expect_device_memory(copy.from, (copy.height - 1) * copy.from_pitch + copy.width);
  enqueue([copy] { copy_runs(copy); });
}

void SimulatedStream::transfer(const device::Copy& copy, bool is_upload) {
  card_.enter(is_upload ? "uploading" : "downloading");
  const auto extent = [&](std::size_t pitch) { return (copy.height - 1) * pitch + copy.width; };
  const std::byte* device = is_upload ? copy.to : copy.from;
  const std::byte* host = is_upload ? copy.from : copy.to;
  card_.expect_device_memory(device, extent(is_upload ? copy.to_pitch : copy.from_pitch));
  enqueue([copy] { copy_runs(copy); });
  if (!card_.is_pinned(host, extent(is_upload ? copy.from_pitch : copy.to_pitch))) {
    push_mark()->wait();  // As a driver does with pageable memory.
  }
}

void SimulatedStream::upload(const device::Copy& copy) { transfer(copy, true); }

void SimulatedStream::download(const device::Copy& copy) { transfer(copy, false); }

void SimulatedStream::zero(std::byte* data, std::size_t bytes) {
  card_.enter("clearing memory");
  card_.expect_device_memory(data, bytes);
  enqueue([=] { std::memset(data, 0, bytes); });
}

void SimulatedStream::record(device::Event& event) {
  card_.enter("recording an event");
  static_cast<SimulatedEvent&>(event).mark = push_mark();
}

void SimulatedStream::wait_for(device::Event& event) {
  card_.enter("ordering streams");
  if (auto mark = static_cast<SimulatedEvent&>(event).mark) {
    push([mark = std::move(mark)] { mark->wait(); });
  }
}

void SimulatedStream::synchronize() {
  push_mark()->wait();
  card_.enter("waiting for a stream");
}

}  // namespace breakeven::testing

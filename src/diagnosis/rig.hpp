#pragma once

#include "device/instruments.hpp"
#include "diagnosis/probe.hpp"

namespace breakeven::diagnosis {

/// Memory, with the way to give it back.
using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// Where copies land.
struct Destination {
  std::byte* data = nullptr;
  /// A stream of the device that holds it; null for host memory.
  device::Stream* stream = nullptr;
};

/// Starts a copy of `bytes` at the same offset in its source and its destination.
using Move = std::function<void(std::size_t offset, std::size_t bytes)>;

/// One way to copy the pattern.
struct Path {
  std::string name{};
  /// Host memory first: checking device memory overwrites the pinned sink.
  std::vector<Destination> destinations{};
  Move move{};
  /// Whether `move` only queues work on the rig's streams, so that the device can time it alone.
  /// If not, the host's part is the copy itself, and the wall clock times it.
  bool is_queued = true;
  bool uses_both_streams = false;
};

/// A device's buffers and streams, and the way that every copy is timed and checked. No member
/// returns or throws while the device is still at work.
class Rig {
 public:
  /// Throws OutOfMemory if not even the smallest buffers fit.
  Rig(device::Device& device, device::Instruments& instruments, const ProbeSettings& settings);

  /// Copies of `bytes`, a power of two. A run is several small ones, each to a place of its own.
  /// Throws DeviceError if one does not arrive intact.
  Figure measure(const Path& path, std::size_t bytes);

  /// The device's time for what `enqueue` puts on the first stream, or on both. They are held
  /// until all of it is queued.
  double device_seconds(const std::function<void()>& enqueue, bool uses_both_streams = false);

  /// The time until what `start` starts has ended.
  double wall_seconds(const std::function<void()>& start);

  /// A copy on the first stream, in whichever direction `member` goes.
  Move engine(void (device::Stream::*member)(const device::Copy&), std::byte* to,
              const std::byte* from);

  [[nodiscard]] Buffer allocate(MemorySpace space, std::size_t bytes);
  /// Keeps the caller's pages pinned.
  [[nodiscard]] Buffer pin(std::byte* data, std::size_t bytes);

  [[nodiscard]] device::Device& device() { return device_; }
  [[nodiscard]] device::Instruments& instruments() { return instruments_; }
  [[nodiscard]] device::Stream& stream() { return *stream_; }
  [[nodiscard]] device::Stream& second_stream() { return *second_stream_; }
  [[nodiscard]] int runs() const { return runs_; }
  /// Why the device cannot run the probe's kernels; empty if it can.
  [[nodiscard]] const std::string& kernel_problem() const { return kernel_problem_; }

  /// The size of each of these four. The sources always hold the pattern.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::byte* pinned_source() const { return pinned_source_.get(); }
  [[nodiscard]] std::byte* device_source() const { return device_source_.get(); }
  [[nodiscard]] Destination pinned_sink() const { return {pinned_sink_.get()}; }
  [[nodiscard]] Destination device_sink() const { return {device_sink_.get(), stream_.get()}; }

 private:
  void allocate_buffers();
  void clear(Destination destination, std::size_t bytes);
  bool has_marks(Destination destination, std::size_t bytes, std::size_t spacing);
  bool has_pattern(Destination destination, std::size_t bytes);

  device::Device& device_;
  device::Instruments& instruments_;
  std::size_t bytes_;
  int runs_;
  std::string kernel_problem_;
  Buffer flag_;
  Buffer pinned_source_;
  Buffer pinned_sink_;
  Buffer device_source_;
  Buffer device_sink_;
  std::unique_ptr<device::Stream> stream_;
  std::unique_ptr<device::Stream> second_stream_;
  std::unique_ptr<device::Event> start_;
  std::unique_ptr<device::Event> second_end_;
  std::unique_ptr<device::Event> end_;
};

inline device::Copy one_run(std::byte* to, const std::byte* from, std::size_t bytes) {
  return {to, bytes, from, bytes, bytes, 1};
}

}  // namespace breakeven::diagnosis

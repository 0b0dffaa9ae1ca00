#include "diagnosis/rig.hpp"

#include "basics/formatted.hpp"
#include "calibration/timing.hpp"

#include <atomic>
#include <bit>
#include <cstring>

namespace breakeven::diagnosis {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);

/// Every word differs from every other, and none is zero.
void fill_with_pattern(std::byte* data, std::size_t bytes) {
  auto* words = reinterpret_cast<std::uint64_t*>(data);
  for (std::size_t i = 0; i < bytes / word_bytes; ++i) {
    words[i] = (i + 1) * 0x9e3779b97f4a7c15U;
  }
}

void wait_quietly(device::Stream& stream) {
  try {
    stream.synchronize();
  } catch (const DeviceError&) {
    // The failure that is on its way to the caller came first.
  }
}

}  // namespace

Rig::Rig(device::Device& device, device::Instruments& instruments, const ProbeSettings& settings)
    : device_(device),
      instruments_(instruments),
      bytes_(std::bit_floor(std::max(settings.bytes, ProbeSettings::least_bytes))),
      runs_(settings.runs),
      flag_(allocate(MemorySpace::pinned, sizeof(std::uint32_t))),
      stream_(device.make_stream()),
      second_stream_(device.make_stream()),
      start_(device.make_event(true)),
      second_end_(device.make_event(false)),
      end_(device.make_event(true)) {
  try {
    instruments.load_kernels();
  } catch (const DeviceError& error) {
    kernel_problem_ = error.what();
  }
  allocate_buffers();
  fill_with_pattern(pinned_source(), bytes_);
  wall_seconds([&] { stream_->upload(one_run(device_source(), pinned_source(), bytes_)); });
}

void Rig::allocate_buffers() {
  for (;; bytes_ /= 2) {
    try {
      device_source_ = allocate(MemorySpace::device, bytes_);
      device_sink_ = allocate(MemorySpace::device, bytes_);
      pinned_source_ = allocate(MemorySpace::pinned, bytes_);
      pinned_sink_ = allocate(MemorySpace::pinned, bytes_);
      return;
    } catch (const OutOfMemory&) {
      if (bytes_ == ProbeSettings::least_bytes) {
        throw;
      }
      device_source_ = nullptr;
      device_sink_ = nullptr;
      pinned_source_ = nullptr;
    }
  }
}

Buffer Rig::allocate(MemorySpace space, std::size_t bytes) {
  return {device_.allocate(space, bytes),
          [&owner = device_, space](std::byte* data) { owner.release(space, data); }};
}

Buffer Rig::pin(std::byte* data, std::size_t bytes) {
  instruments_.pin(data, bytes);
  return {data, [&owner = instruments_](std::byte* pinned) { owner.unpin(pinned); }};
}

Move Rig::engine(void (device::Stream::*member)(const device::Copy&), std::byte* to,
                 const std::byte* from) {
  return [=, this](std::size_t offset, std::size_t bytes) {
    (stream().*member)(one_run(to + offset, from + offset, bytes));
  };
}

double Rig::wall_seconds(const std::function<void()>& start) try {
  const calibration::Stopwatch clock;
  start();
  stream_->synchronize();
  return clock.seconds();
} catch (...) {
  wait_quietly(*stream_);
  wait_quietly(*second_stream_);
  throw;
}

double Rig::device_seconds(const std::function<void()>& enqueue, bool uses_both_streams) {
  auto* flag = reinterpret_cast<std::uint32_t*>(flag_.get());
  wall_seconds([&] {
    const auto set = [](std::uint32_t* held) { std::atomic_ref(*held).store(1); };
    std::atomic_ref(*flag).store(0);
    const std::unique_ptr<std::uint32_t, decltype(set)> release(flag, set);
    if (kernel_problem_.empty()) {
      instruments_.hold(*stream_, flag);
    }
    stream_->record(*start_);
    if (uses_both_streams) {
      second_stream_->wait_for(*start_);
    }
    enqueue();
    if (uses_both_streams) {
      second_stream_->record(*second_end_);
      stream_->wait_for(*second_end_);
    }
    stream_->record(*end_);
  });
  return end_->seconds_since(*start_);
}

// Comparing every byte after every run would take far longer than the copies, and leave the host's
// buffer in its caches. So each run is checked at marks, at least one in each copy, and the last in
// full.
Figure Rig::measure(const Path& path, std::size_t bytes) {
  constexpr std::size_t most_copies = 32;
  constexpr std::size_t enough_bytes = std::size_t{32} << 20;
  constexpr std::size_t widest_spacing = std::size_t{64} << 10;
  const std::size_t copies =
      std::clamp<std::size_t>(std::min(bytes_, enough_bytes) / bytes, 1, most_copies);
  const std::size_t total = copies * bytes;
  const std::size_t spacing = std::min(bytes, widest_spacing);
  const auto require = [&](bool is_intact) {
    if (!is_intact) {
      throw DeviceError(
          formatted("{}: a copy of {} bytes did not arrive intact", path.name, bytes));
    }
  };
  const auto move_all = [&] {
    for (std::size_t offset = 0; offset < total; offset += bytes) {
      path.move(offset, bytes);
    }
  };
  for (const Destination destination : path.destinations) {
    clear(destination, total);
  }
  const Timing timing = time_runs(runs_, [&] {
    for (const Destination destination : path.destinations) {
      if (destination.stream != nullptr) {
        clear(destination, total);
        continue;
      }
      for (std::size_t end = spacing; end <= total; end += spacing) {
        clear({destination.data + end - word_bytes}, word_bytes);
      }
    }
    const double seconds =
        path.is_queued ? device_seconds(move_all, path.uses_both_streams) : wall_seconds(move_all);
    for (const Destination destination : path.destinations) {
      require(has_marks(destination, total, spacing));
    }
    return seconds / static_cast<double>(copies);
  });
  for (const Destination destination : path.destinations) {
    require(has_pattern(destination, total));
  }
  return {path.name, bytes, timing};
}

void Rig::clear(Destination destination, std::size_t bytes) {
  if (destination.stream == nullptr) {
    std::memset(destination.data, 0, bytes);
    return;
  }
  destination.stream->zero(destination.data, bytes);
  destination.stream->synchronize();
}

/// A mark is the last word of each `spacing` bytes.
bool Rig::has_marks(Destination destination, std::size_t bytes, std::size_t spacing) {
  const std::size_t first = spacing - word_bytes;
  std::vector<std::byte> fetched(bytes / spacing * word_bytes);
  const std::byte* mark = destination.data + first;
  std::size_t stride = spacing;
  if (destination.stream != nullptr) {
    // A download to pageable memory has ended when it returns.
    destination.stream->download(
        {fetched.data(), word_bytes, mark, spacing, word_bytes, bytes / spacing});
    destination.stream->synchronize();
    mark = fetched.data();
    stride = word_bytes;
  }
  for (std::size_t i = 0; i < bytes / spacing; ++i) {
    if (std::memcmp(mark + i * stride, pinned_source() + first + i * spacing, word_bytes) != 0) {
      return false;
    }
  }
  return true;
}

/// Device memory is fetched through the pinned sink.
bool Rig::has_pattern(Destination destination, std::size_t bytes) {
  if (destination.stream != nullptr) {
    clear(pinned_sink(), bytes);
    destination.stream->download(one_run(pinned_sink_.get(), destination.data, bytes));
    destination.stream->synchronize();
    destination = pinned_sink();
  }
  return std::memcmp(destination.data, pinned_source(), bytes) == 0;
}

}  // namespace breakeven::diagnosis

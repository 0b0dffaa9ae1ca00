#include "calibration/probes.hpp"
#include "calibration/problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace breakeven::calibration {
namespace {

constexpr Index kibibyte = 1024;
constexpr Index mebibyte = 1024 * kibibyte;
/// Buffers are matrices of doubles with columns of this size.
constexpr Index column_bytes = 4 * kibibyte;
constexpr Index column_rows = column_bytes / 8;

class LinkProbe {
 public:
  LinkProbe(offload::ActiveDevice& device, const Effort& effort, const Limits& limits)
      : device_(device.device()),
        runtime_(device.runtime()),
        effort_(effort),
        limits_(limits),
        stream_(device.device().make_stream()),
        staged_bytes_(take(device_memory_, MemorySpace::device, 128 * mebibyte)),
        pinned_bytes_(
            take(pinned_memory_, MemorySpace::pinned, std::min(32 * mebibyte, staged_bytes_))),
        source_({.m = column_rows, .n = 1, .k = staged_bytes_ / column_bytes}, limits.threads),
        sink_(column_rows, staged_bytes_ / column_bytes, ScalarType::d) {}

  LinkProbe(const LinkProbe&) = delete;
  LinkProbe& operator=(const LinkProbe&) = delete;

  ~LinkProbe() {
    try {
      stream_->synchronize();
      runtime_.drain();
    } catch (const DeviceError&) {
      device_memory_.abandon();
      pinned_memory_.abandon();
    }
  }

  LinkProfile measure() {
    const Storage source = source_.call().a;
    const Storage sink = sink_.storage();
    const Storage pinned{pinned_memory_.data(), column_rows, true};
    LinkProfile link = fastest_staging(source, sink);
    limits_ = tuned(limits_, link);
    link.upload.staged = curve(staged_bytes_, [&](Index n) { finish({up(source, n)}); });
    link.download.staged = curve(staged_bytes_, [&](Index n) { finish({down(sink, n)}); });
    const auto moved = static_cast<Index>(
        std::min(link.upload.staged.back().work, link.download.staged.back().work));
    verify(sink, std::min(moved, 8 * mebibyte));
    link.download.pinned = curve(pinned_bytes_, [&](Index n) { finish({down(pinned, n)}); });
    verify(pinned,
           std::min({moved, static_cast<Index>(link.download.pinned.back().work), mebibyte}));
    link.upload.pinned = curve(pinned_bytes_, [&](Index n) { finish({up(pinned, n)}); });
    link.pinned_duplex = duplex(pinned, pinned, pinned_bytes_ / 2);
    link.staged_duplex = duplex(source, sink, moved / 2);

    if (device_.reaches(source.data)) {
      const Index plain_bytes = std::min(8 * mebibyte, staged_bytes_);
      link.upload.pageable = curve(plain_bytes, [&](Index n) {
        stream_->upload(plain_copy(device_memory_.data(), source.data, n));
        stream_->synchronize();
      });
      link.download.pageable = curve(plain_bytes, [&](Index n) {
        stream_->download(plain_copy(sink.data, device_memory_.data(), n));
        stream_->synchronize();
      });
    }
    link.round_trip_seconds = time(column_bytes, [&](Index n) {
                                finish({up(source, n)});
                                finish({down(sink, n)});
                              }).seconds;
    return link;
  }

 private:
  /// Takes `wanted` bytes, or the largest power-of-two part of it that the pool allows.
  Index take(transfer::Pool::Lease& lease, MemorySpace space, Index wanted) {
    for (;; wanted /= 2) {
      try {
        lease = runtime_.pool(space).take(static_cast<std::size_t>(wanted), "calibration");
        return wanted;
      } catch (const OutOfMemory&) {
        if (wanted <= 16 * column_bytes) {
          throw;
        }
      }
    }
  }

  static device::Copy plain_copy(std::byte* to, const std::byte* from, Index bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    return {to, size, from, size, size, 1};
  }

  [[nodiscard]] transfer::Request request(Storage host, Index bytes, Index offset) const {
    host.data += offset;
    const Storage device{device_memory_.data() + offset, column_rows};
    return {{host, device, column_rows, bytes / column_bytes},
            staging_for(static_cast<double>(bytes), limits_)};
  }

  transfer::JobPtr up(Storage host, Index bytes) {
    return runtime_.upload(request(host, bytes, 0));
  }

  transfer::JobPtr down(Storage host, Index bytes, Index offset = 0) {
    return runtime_.download(request(host, bytes, offset));
  }

  /// All must settle before a failure unwinds the memory that they use.
  void finish(std::initializer_list<transfer::JobPtr> jobs) {
    for (const transfer::JobPtr& job : jobs) {
      runtime_.settle(*job);
    }
    for (const transfer::JobPtr& job : jobs) {
      runtime_.wait(*job);
    }
  }

  Sample time(Index bytes, const std::function<void(Index)>& move) const {
    const auto run = [&] {
      const Stopwatch clock;
      move(bytes);
      return clock.seconds();
    };
    run();  // It may be the first to touch these pages.
    return repeat(static_cast<double>(bytes), effort_.repetitions, effort_.box_seconds / 10, run);
  }

  /// Tries each way of staging on traffic in both directions, as a pipeline has.
  LinkProfile fastest_staging(Storage source, Storage sink) {
    const Limits untuned = limits_;
    LinkProfile best;
    double best_seconds = std::numeric_limits<double>::infinity();
    const Index bytes = std::min(staged_bytes_ / 2, limits_.threads * 4 * mebibyte);
    finish({up(source, staged_bytes_)});
    for (const bool bypass_cache : {false, true}) {
      for (const std::size_t chunk_bytes : {slot_bytes, slot_bytes / 2}) {
        const LinkProfile trial{.chunk_bytes = chunk_bytes, .bypass_cache = bypass_cache};
        limits_ = tuned(untuned, trial);
        // The first is the default, which another must beat by more than noise.
        if (const double seconds = duplex(source, sink, bytes).back().seconds;
            seconds < 0.95 * best_seconds) {
          best = trial;
          best_seconds = seconds;
        }
      }
    }
    return best;
  }

  Curve curve(Index largest, const std::function<void(Index)>& move) const {
    Curve samples{time(column_bytes, move)};
    for (Index bytes = 128 * kibibyte; bytes / 4 < largest; bytes *= 4) {
      samples.push_back(time(std::min(bytes, largest), move));
      if (4 * samples.back().seconds > effort_.box_seconds / 4) {
        break;
      }
    }
    return samples;
  }

  Curve duplex(Storage from, Storage to, Index bytes) {
    return {time(bytes, [&](Index n) { finish({up(from, n), down(to, n, n)}); })};
  }

  void verify(Storage copy, Index bytes) const {
    if (std::memcmp(copy.data, source_.call().a.data, static_cast<std::size_t>(bytes)) != 0) {
      throw DeviceError("data came back from the device changed");
    }
  }

  device::Device& device_;
  transfer::Runtime& runtime_;
  Effort effort_;
  Limits limits_;
  std::unique_ptr<device::Stream> stream_;
  transfer::Pool::Lease device_memory_;
  transfer::Pool::Lease pinned_memory_;
  Index staged_bytes_;
  Index pinned_bytes_;
  Problem source_;
  host::Matrix sink_;
};

}  // namespace

LinkProfile probe_link(offload::ActiveDevice& device, const Effort& effort, const Limits& limits) {
  return LinkProbe(device, effort, limits).measure();
}

double gauge_link(offload::ActiveDevice& device, int threads) try {
  constexpr std::size_t bytes = 2 * mebibyte;
  constexpr double staged_share = 0.5;
  transfer::Runtime& runtime = device.runtime();
  const auto from = runtime.pool(MemorySpace::pinned).take(bytes, "calibration");
  const auto to = runtime.pool(MemorySpace::device).take(bytes, "calibration");
  const auto stream = device.device().make_stream();
  std::memset(from.data(), 0, bytes);
  double least_seconds = INFINITY;
  for (int copy = 0; copy < 8; ++copy) {
    const Stopwatch clock;
    stream->upload({to.data(), bytes, from.data(), bytes, bytes, 1});
    stream->synchronize();
    least_seconds = std::min(least_seconds, clock.seconds());
  }
  return std::min(staged_share * bytes / least_seconds, staging_ceiling(threads));
} catch (const OutOfMemory&) {
  return Gauge{}.link_bytes_per_second / 4;  // A budget this small leaves it little staging.
}

}  // namespace breakeven::calibration

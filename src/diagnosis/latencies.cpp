// How long the smallest things take: a copy, a load and an allocation.
#include "calibration/timing.hpp"
#include "diagnosis/pages.hpp"
#include "diagnosis/parts.hpp"

#include <cstring>

namespace breakeven::diagnosis {
namespace {

/// One cycle through a node in every 1 KiB, in an order that no prefetcher follows. Each holds the
/// offset of the next. The multiplier and increment give a full period modulo any power of two.
void link_nodes(std::byte* table, std::size_t bytes) {
  constexpr std::uint64_t spacing = 1024;
  const std::uint64_t nodes = bytes / spacing;
  for (std::uint64_t node = 0; node < nodes; ++node) {
    const std::uint64_t next = (node * 1664525 + 1013904223) % nodes * spacing;
    std::memcpy(table + node * spacing, &next, sizeof next);
  }
}

/// `table` is the pinned sink, or a copy of it. Each run goes on from where the last one ended, to
/// nodes that are in no cache.
Figure chase(Rig& rig, const std::string& name, const std::byte* table) {
  // Odd, so that it is never a whole number of cycles.
  constexpr std::uint64_t steps = 2047;
  const Buffer cell = rig.allocate(MemorySpace::pinned, sizeof(std::uint64_t));
  auto* offset = reinterpret_cast<std::uint64_t*>(cell.get());
  *offset = 0;
  const Timing timing = time_runs(rig.runs(), [&] {
    std::uint64_t expected = *offset;
    const double seconds = rig.device_seconds(
        [&] { rig.instruments().chase(rig.stream(), table, rig.bytes(), offset, steps); });
    for (std::uint64_t step = 0; step < steps; ++step) {
      std::memcpy(&expected, rig.pinned_sink().data + expected, sizeof expected);
    }
    if (*offset != expected) {
      throw DeviceError(name + ": the chase ended in the wrong place");
    }
    return seconds / steps;
  });
  return {name, sizeof(std::uint64_t), timing};
}

/// Times `acquire`, and then giving back what it returns.
void time_ownership(Rig& rig, const std::string& taking, const std::string& giving,
                    std::size_t bytes, const std::function<Buffer()>& acquire,
                    DeviceProbe& result) {
  std::vector<double> releases;
  const Timing timing = time_runs(rig.runs(), [&] {
    const calibration::Stopwatch clock;
    Buffer buffer = acquire();
    const double seconds = clock.seconds();
    buffer.reset();
    releases.push_back(clock.seconds() - seconds);
    return seconds;
  });
  releases.erase(releases.begin());  // The warm-up.
  result.allocations.push_back({taking, bytes, timing});
  result.allocations.push_back({giving, bytes, timing_of(releases)});
}

}  // namespace

void probe_latencies(Rig& rig, DeviceProbe& result) {
  constexpr std::size_t small_bytes = 4096;
  const Destination host = rig.pinned_sink();
  const Destination sink = rig.device_sink();
  const Move up = rig.engine(&device::Stream::upload, sink.data, rig.pinned_source());
  const Move down = rig.engine(&device::Stream::download, host.data, rig.device_source());
  const Move back = rig.engine(&device::Stream::download, host.data, sink.data);
  const auto measure = [&](const char* name, const std::vector<Destination>& destinations,
                           const std::vector<Move>& moves) {
    const Move awaited = [&](std::size_t offset, std::size_t bytes) {
      for (const Move& move : moves) {
        move(offset, bytes);
        rig.stream().synchronize();
      }
    };
    result.latencies.push_back(rig.measure({name, destinations, awaited, false}, small_bytes));
  };
  measure("h2d", {sink}, {up});
  measure("d2h", {host}, {down});
  measure("round_trip", {host, sink}, {up, back});
  if (!rig.kernel_problem().empty()) {
    return;
  }
  link_nodes(host.data, rig.bytes());
  rig.wall_seconds([&] {
    rig.stream().upload(one_run(sink.data, host.data, rig.bytes()));
    // This pushes the table out of the device's cache.
    rig.stream().upload(one_run(rig.device_source(), rig.pinned_source(), rig.bytes()));
  });
  result.latencies.push_back(chase(rig, "chase_device", sink.data));
  result.latencies.push_back(chase(rig, "chase_pinned", host.data));
}

void probe_allocations(Rig& rig, DeviceProbe& result) {
  const std::size_t bytes = std::min(rig.bytes(), std::size_t{32} << 20);
  time_ownership(
      rig, "device_allocate", "device_free", bytes,
      [&] { return rig.allocate(MemorySpace::device, bytes); }, result);
  time_ownership(
      rig, "pinned_allocate", "pinned_free", bytes,
      [&] { return rig.allocate(MemorySpace::pinned, bytes); }, result);
  const Pages pages(bytes, Pages::Kind::ordinary);
  try {
    time_ownership(
        rig, "pin", "unpin", bytes, [&] { return rig.pin(pages.data(), bytes); }, result);
  } catch (const DeviceError& error) {
    result.skipped.push_back({"pin", error.what()});  // Not every platform can.
  }
}

}  // namespace breakeven::diagnosis

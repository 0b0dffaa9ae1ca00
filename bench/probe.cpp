// The probe's pinned bandwidths against a plain loop of cudaMemcpyAsync between two events.
#include "diagnosis/probe.hpp"

#include "bench/peers.hpp"
#include "system/module.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace breakeven::bench {
namespace {

/// Bytes per second, from buffers of its own.
double plain_loop_rate(std::size_t bytes, bool is_upload) {
  using Event = cuda::Owner<cudaEvent_t, cudaEventDestroy>;
  constexpr int copies = 16;
  const PinnedMemory host = pinned_matrix(std::llround(std::ceil(std::sqrt(bytes / 8))));
  std::memset(host.get(), 1, bytes);
  const DeviceMemory device = device_memory(bytes);
  const auto start = cuda::make<Event>("creating an event", cudaEventCreateWithFlags, 0U);
  const auto end = cuda::make<Event>("creating an event", cudaEventCreateWithFlags, 0U);
  const auto enqueue = [&] {
    cuda::check(cudaMemcpyAsync(is_upload ? device.get() : host.get(),
                                is_upload ? host.get() : device.get(), bytes, cudaMemcpyDefault),
                "copying");
  };
  enqueue();
  cuda::check(cudaEventRecord(start.get()), "recording an event");
  for (int i = 0; i < copies; ++i) {
    enqueue();
  }
  cuda::check(cudaEventRecord(end.get()), "recording an event");
  cuda::check(cudaEventSynchronize(end.get()), "waiting for an event");
  float milliseconds = 0;
  cuda::check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "timing an event");
  return copies * static_cast<double>(bytes) / (milliseconds / 1e3);
}

}  // namespace

void compare_probe(const Settings& settings) {
  constexpr double tolerance = 0.05;
  system::find_modules_beside(version().data());
  struct Way {
    std::string name;
    std::vector<double> probed{};
    std::vector<double> plain{};
  };
  std::array<Way, 2> ways{{{"h2d_pinned"}, {"d2h_pinned"}}};
  const diagnosis::ProbeSettings defaults;
  for (int round = 0; round < settings.rounds; ++round) {
    for (Way& way : ways) {
      way.plain.push_back(plain_loop_rate(defaults.bytes, way.name == "h2d_pinned"));
    }
    const auto device = diagnosis::probe({.devices = {{0}}}, defaults).front();
    if (!device.failure.empty()) {
      throw Error(device.failure);
    }
    for (Way& way : ways) {
      const auto figure = std::ranges::find_if(device.bandwidths, [&](const auto& candidate) {
        return candidate.name == way.name && candidate.bytes == defaults.bytes;
      });
      if (figure == device.bandwidths.end()) {
        throw Error("the probe had too little memory for its default size");
      }
      way.probed.push_back(figure->bytes_per_second());
    }
  }
  fmt::print("| {} MiB, GB/s | Probe | Plain loop | Difference |\n|---|--:|--:|--:|\n",
             defaults.bytes >> 20U);
  double worst = 0;
  for (const Way& way : ways) {
    const double difference = median(way.probed) / median(way.plain) - 1;
    worst = std::max(worst, std::abs(difference));
    fmt::print("| {} | {:.1f} | {:.1f} | {:+.1f}% |\n", way.name, median(way.probed) / 1e9,
               median(way.plain) / 1e9, 100 * difference);
  }
  if (worst > tolerance) {
    throw Error("the probe and the plain loop differ by more than 5%");
  }
}

}  // namespace breakeven::bench

#pragma once

#include "device/device.hpp"
#include "diagnosis/statistics.hpp"
#include "policy/pci_link.hpp"

#include <breakeven/context.hpp>

// What `breakeven probe` measures. Nothing here is saved, or bears on routing.
namespace breakeven::diagnosis {

struct ProbeSettings {
  static constexpr std::size_t least_bytes = std::size_t{64} << 10;

  /// The largest copy. It is rounded down to a power of two, and halved while memory is short.
  std::size_t bytes = std::size_t{128} << 20;
  int runs = 9;
  /// Where to time reading a file. Empty: nowhere.
  std::filesystem::path folder{};
  decltype(CalibrationOptions::progress) progress{};
};

/// The time of one copy, load or allocation.
struct Figure {
  std::string name{};
  std::size_t bytes = 0;
  Timing timing{};

  [[nodiscard]] double bytes_per_second() const {
    return static_cast<double>(bytes) / timing.seconds;
  }
};

struct PeerCopy {
  int device = 0;
  bool direct = false;  ///< If not, the driver takes it through the host.
  Figure figure{};
};

struct FileRead {
  std::filesystem::path folder{};
  bool bypassed_cache = false;
  Figure figure{};
};

/// A part of the probe that this machine cannot do.
struct Skipped {
  std::string name{};
  std::string reason{};
};

struct DeviceProbe {
  int index = 0;
  device::Identity identity{};
  /// Before the probe's own buffers. Empty if the device could not be opened.
  std::optional<std::size_t> free_bytes{};
  LinkStatus link{};  ///< Read right after a transfer.
  std::vector<Figure> bandwidths{};
  std::vector<Figure> latencies{};
  std::vector<Figure> allocations{};
  std::vector<PeerCopy> peers{};
  std::optional<FileRead> file{};
  std::vector<Skipped> skipped{};
  /// The step that failed and why. The figures before it stand.
  std::string failure{};
};

/// Probes each device that `options` allow. Throws DeviceError with the reason if there is none,
/// and Error if the folder cannot be used.
std::vector<DeviceProbe> probe(const Options& options, const ProbeSettings& settings);

}  // namespace breakeven::diagnosis

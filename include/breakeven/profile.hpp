#pragma once

#include <breakeven/export.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven {

/// The timing of a routine or a transfer at one size.
struct Sample {
  double work = 0;     ///< Flops for a routine, bytes for a transfer.
  double seconds = 0;  ///< The median time of the runs.
  double spread = 0;   ///< The median absolute deviation, as a fraction of the median.

  bool operator==(const Sample&) const = default;
};

/// The samples of one routine or transfer, in order of strictly increasing work.
using Curve = std::vector<Sample>;

/// Curves by routine name, such as "dgemm". A suffix names a shape or a method, as in "dgemm/k" and
/// "dgesdd:gesvd".
using Curves = std::map<std::string, Curve, std::less<>>;

/// What a host's speed depends on. A profile's host entries are keyed by this, never by a host
/// name.
struct HostIdentity {
  std::string cpu{};  ///< The processor's model name.
  int cores = 0;  ///< The usable cores, after the affinity mask, CPU quota and Options::threads.
  std::string blas{};    ///< The name of the BLAS library.
  int blas_threads = 0;  ///< The BLAS's thread count, or 0 if the library does not say.

  bool operator==(const HostIdentity&) const = default;
};

/// The measurements of one host with one BLAS.
struct HostProfile {
  HostIdentity identity{};
  Curves blas{};   ///< The times of the BLAS and LAPACK.
  Curves eigen{};  ///< The times of the built-in Eigen provider.
  /// How fast a product that is bound by memory reads its operands.
  double stream_bytes_per_second = 0;

  bool operator==(const HostProfile&) const = default;
};

/// The times of transfers in one direction, for each kind of host memory.
struct Bandwidth {
  Curve pinned{};    ///< Page-locked memory, which needs no staging.
  Curve pageable{};  ///< Pageable memory that is handed straight to the driver.
  Curve staged{};    ///< Pageable memory that the transfer runtime stages.

  bool operator==(const Bandwidth&) const = default;
};

/// The measurements of the link between a host and a device.
struct LinkProfile {
  Bandwidth upload{};
  Bandwidth download{};
  /// These two time an upload and a download that run at once; `work` is the bytes of one of them.
  Curve pinned_duplex{};
  Curve staged_duplex{};
  /// The time of a 4 KiB upload and then a download of the same size.
  double round_trip_seconds = 0;
  /// These two give the staging that was fastest for large transfers: the size of a chunk, where 0
  /// means the largest, and whether the host's copies bypass its cache.
  std::size_t chunk_bytes = 0;
  bool bypass_cache = false;

  bool operator==(const LinkProfile&) const = default;
};

/// The measurements of one model of device on one host, or the reason that it cannot be used.
struct DeviceProfile {
  /// Identifies the back end, cards, drivers and host, as far as they can be seen without starting
  /// a device.
  std::string signature{};
  std::string name{};
  std::string driver{};
  std::string connection{};  ///< Such as "32.0 GT/s PCIe x16", or empty if it is not known.
  std::size_t memory_bytes = 0;
  bool simulated = false;
  /// The step that failed and the driver's message. It is empty if the device works.
  std::string failure{};
  double start_up_seconds = 0;
  LinkProfile link{};
  Curves kernels{};  ///< The times of the device's work alone, without transfers.
  Curves calls{};    ///< The times of whole calls on pageable operands, with transfers.
  /// How fast a product that is bound by the device's memory reads its operands.
  double stream_bytes_per_second = 0;
  /// The choices of devices that have led to this one, such as "BREAKEVEN_DEVICES=1".
  std::vector<std::string> selections{};

  bool operator==(const DeviceProfile&) const = default;
};

/// Everything measured on one or more machines, with the newest entries first.
struct BREAKEVEN_API Profile {
  /// The only version of the JSON format that this release reads and writes.
  static constexpr int format_version = 1;

  std::vector<HostProfile> hosts{};
  std::vector<DeviceProfile> devices{};

  /// Reads a profile from one file. Throws ProfileError, with the cause, if the file cannot be
  /// read, is over 4 MiB, or is refused by from_json().
  [[nodiscard]] static Profile load(const std::filesystem::path& file);
  /// Parses what to_json() writes. Throws ProfileError, with the cause, if the text is not a valid
  /// profile of `format_version`.
  [[nodiscard]] static Profile from_json(std::string_view text);

  /// Replaces `file` atomically with this profile, and makes its folder if need be. Throws
  /// ProfileError if that fails, if `file` exists but is not a regular file, or if the text is over
  /// 4 MiB.
  void save(const std::filesystem::path& file) const;
  /// Returns the text that save() writes: one line of JSON, with its newline.
  [[nodiscard]] std::string to_json() const;

  bool operator==(const Profile&) const = default;
};

}  // namespace breakeven

#pragma once

#include <breakeven/export.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven {

enum class Mode : std::uint8_t {
  automatic,  ///< The side predicted to finish first.
  cpu,        ///< Always the host; the device is never started.
  gpu,        ///< The device for every call that it can run correctly, whatever the size.
};

/// When missing measurements are made.
enum class Calibrate : std::uint8_t {
  /// gemm, solve and the link are measured when the Context is made. Other routines are estimated.
  at_start,
  /// Nothing is measured until Context::calibrate() is called. Until then routines are estimated.
  on_demand,
  /// The same, but nothing is estimated, so a routine that has no curves stays on the host.
  never,
};

/// When the device starts. It does so behind the program, which carries on with the host.
enum class Start : std::uint8_t {
  /// Once the program's calls plainly have something to gain, or at launch if it gained last time.
  automatic,
  /// Always at launch.
  now,
};

/// The sign, or the phase, of each eigenvector and singular vector, and the order of a general
/// matrix's eigenvalues.
enum class Signs : std::uint8_t {
  any,        ///< As the side that ran the call left it.
  canonical,  ///< The same on both sides: its first element of nearly the largest size is positive.
  /// Canonical wherever the call could run on a GPU: on a machine that has one, from about order
  /// 100. Other calls stay on the CPU, and keep every bit.
  automatic,
};

/// An amount of memory: `bytes`, or if `share` is set, that fraction of all there is.
struct MemoryBudget {
  std::size_t bytes = 0;
  double share = 0;

  [[nodiscard]] std::size_t of(std::size_t total_bytes) const {
    return share > 0 ? static_cast<std::size_t>(share * static_cast<double>(total_bytes)) : bytes;
  }

  bool operator==(const MemoryBudget&) const = default;
};

/// The settings of a Context. Each field has a BREAKEVEN_ variable of the same name.
struct BREAKEVEN_API Options {
  Mode mode = Mode::automatic;
  /// A profile file or a folder of them. Empty: the user's cache.
  std::filesystem::path profile{};
  /// The indices of the visible devices that may be used, in order of preference. Unset: all.
  std::optional<std::vector<int>> devices{};
  MemoryBudget device_memory{.share = 0.75};
  MemoryBudget pinned_memory{.bytes = std::size_t{256} << 20};
  /// The threads that stage transfers and run the Eigen provider. 0: every usable core.
  int threads = 0;
  /// The same profile and inputs give the same bits: no route depends on timing.
  bool reproducible = false;
  /// A file that gets one JSON line a call. %p is the process, %h the host and %r the rank.
  std::string trace{};
  /// A back-end module to open in place of the CUDA one.
  std::filesystem::path backend{};
  Calibrate calibrate = Calibrate::at_start;
  /// The routines that may use the device, such as "gemm,dtrsm", "lapack" or "-dsyrk".
  std::string routines{};
  /// The width of a pipeline's tiles, in elements. 0: chosen for each call.
  std::int64_t tile = 0;
  /// The size of a staged chunk, in bytes. 0: chosen for each call.
  std::size_t chunk = 0;
  /// Pooled device memory that no call has used for this long is freed. Infinity: never.
  double idle_seconds = 10;
  Signs signs = Signs::automatic;
  /// Methods that the device must use for the routines that have them, such as "gesvd,upper".
  std::string method{};
  Start start = Start::automatic;
  /// Whether FP64 products may be emulated with integers, on a GPU where that is faster.
  bool emulation = true;

  /// The defaults, changed by the BREAKEVEN_ variables. A bad value throws InvalidArgument.
  [[nodiscard]] static Options from_environment();

  /// The same, but a bad value keeps its default and adds a line to `problems`.
  [[nodiscard]] static Options from_environment(std::vector<std::string>& problems);

  /// Sets one field as its variable would: set("BREAKEVEN_MODE", "gpu"). Throws InvalidArgument.
  void set(std::string_view variable, std::string_view value);

  bool operator==(const Options&) const = default;
};

[[nodiscard]] BREAKEVEN_API std::string_view to_string(Mode mode);

}  // namespace breakeven

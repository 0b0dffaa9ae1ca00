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

/// How a call's side is chosen. A call's own options may override the mode of its Context.
enum class Mode : std::uint8_t {
  automatic,  ///< Use the side that is predicted to finish first.
  cpu,        ///< Use the host, and do not start the device.
  gpu,        ///< Use the device for every call that it can run correctly, whatever the size.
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

/// When the device starts. A server starts behind the program, and otherwise the calling thread
/// waits.
enum class Start : std::uint8_t {
  /// Once the program's calls have enough to gain. `breakeven run` and the Python package start a
  /// server at launch.
  automatic,
  /// As the Context is made, or as any program with the drop-in is launched.
  now,
};

/// Chooses the sign, or the phase, of each eigenvector and singular vector, and the order of a
/// general matrix's eigenvalues.
enum class Signs : std::uint8_t {
  /// They are whatever the side that ran the call produced, so they may change with the route.
  any,
  /// They are the same on both sides. In each eigenvector or right singular vector, the first
  /// element of nearly the largest magnitude is real and positive. A general matrix's eigenvalues
  /// fall in magnitude.
  canonical,
  /// They are canonical wherever the call could run on a GPU: on a machine that has one, from about
  /// order 100. Other calls keep the CPU's result bit for bit, unless the mode is gpu.
  automatic,
};

/// An amount of memory. It is `bytes`, unless `share` is above 0; then it is that fraction, at most
/// 1, of the device's memory or of the host's.
struct MemoryBudget {
  std::size_t bytes = 0;
  double share = 0;

  /// Returns the budget in bytes, for a memory of `total_bytes`.
  [[nodiscard]] std::size_t of(std::size_t total_bytes) const {
    return share > 0 ? static_cast<std::size_t>(share * static_cast<double>(total_bytes)) : bytes;
  }

  bool operator==(const MemoryBudget&) const = default;
};

/// The settings of a Context. Each field has an environment variable of the same name in capitals,
/// such as BREAKEVEN_MODE.
struct BREAKEVEN_API Options {
  Mode mode = Mode::automatic;
  /// A profile file, or a folder of them. If it is empty, the user's cache is used.
  std::filesystem::path profile{};
  /// The indices of the visible devices that may be used, in order of preference. If it is unset
  /// all may be used, and if the list is empty none.
  std::optional<std::vector<int>> devices{};
  /// The most that the pool may hold on each device. Memory is taken only as calls need it.
  MemoryBudget device_memory{.share = 0.75};
  /// The most page-locked host memory that a device's pool may hold, for staging and PinnedBuffers.
  MemoryBudget pinned_memory{.bytes = std::size_t{256} << 20};
  /// How many threads stage transfers and run the Eigen provider, at most one for each usable core.
  /// 0 means every usable core, or an MPI rank's share of them. The BLAS keeps its own setting.
  int threads = 0;
  /// If set, no route depends on timing, so the same profile and inputs give the same bits.
  bool reproducible = false;
  /// If not empty, a file to which each call appends a line of JSON. In the name, %p stands for the
  /// process, %h for the host and %r for the MPI rank.
  std::string trace{};
  /// If not empty, a back-end module to open in place of the CUDA one.
  std::filesystem::path backend{};
  Calibrate calibrate = Calibrate::at_start;
  /// The routines that may use the device, such as "gemm,dtrsm", "lapack" or "-dsyrk". If it is
  /// empty, all may.
  std::string routines{};
  /// The width of a pipeline's tiles, in elements. If it is 0, one is chosen for each call.
  std::int64_t tile = 0;
  /// The size of a staged chunk, in bytes, up to 2 MiB. If it is 0, one is chosen for each call.
  std::size_t chunk = 0;
  /// Pooled device memory that no call has used for this long is freed, and a server ends this long
  /// after its last client. Infinity keeps both.
  double idle_seconds = 10;
  Signs signs = Signs::automatic;
  /// Methods that the device must use for the routines that have them, such as "gesvd,upper".
  std::string method{};
  Start start = Start::automatic;
  /// Whether FP64 products may be emulated with integers, on a GPU where that is faster.
  bool emulation = true;
  /// If set, the card is driven by the server process that the drop-in uses, and CUDA is not loaded
  /// into this one. The Context can then have no DeviceBuffers, views of device memory or streams,
  /// and its PinnedBuffers are ordinary memory.
  bool server = false;
  /// Whether a large operand that calls only read may stay on the device while it is unchanged.
  bool keep = true;

  /// Returns the defaults, changed by each BREAKEVEN_ variable that is set and not empty. Throws
  /// InvalidArgument, which names the variable, for a bad value.
  [[nodiscard]] static Options from_environment();

  /// As from_environment(), but a bad value keeps its default and appends a message to `problems`.
  [[nodiscard]] static Options from_environment(std::vector<std::string>& problems);

  /// Sets one field as its variable would, as in set("BREAKEVEN_MODE", "gpu"). Throws
  /// InvalidArgument for an unknown variable or a bad value, and then changes nothing.
  void set(std::string_view variable, std::string_view value);

  bool operator==(const Options&) const = default;
};

/// Returns "auto", "cpu" or "gpu", as BREAKEVEN_MODE spells them. The text is static.
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Mode mode);

}  // namespace breakeven

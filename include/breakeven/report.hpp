#pragma once

#include <breakeven/decision.hpp>
#include <breakeven/flags.hpp>
#include <breakeven/options.hpp>
#include <breakeven/profile.hpp>

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace breakeven {

/// A device that is not in use, and a sentence that says why.
struct UnusedDevice {
  std::string name{};  ///< The device's name, or empty if none was found.
  std::string reason{};
};

/// Something that slows this machine down, with the evidence and the remedy as sentences to print.
struct Advice {
  /// One of "reference_blas", "openblas_kernel", "blas_threads", "link" and "noisy_calibration".
  /// Later releases may add more.
  std::string topic{};
  std::string evidence{};
  std::string remedy{};
};

/// The size at which the device overtakes the host for one routine.
struct Crossover {
  std::string routine{};
  /// The smallest order from which every square call that fits the device is predicted to be faster
  /// there. It is empty if there is none up to 32768.
  std::optional<std::int64_t> size{};
};

/// Describes a call for Report::explain() to predict. `m`, `n` and `k` are BLAS's sizes, but
/// solvers take their order in `n` and their count of right-hand sides in `k`.
struct Query {
  /// A routine with its type letter, such as "dgemm", "zpotrf", "dsolve_lu" or "ssolve_cholesky".
  std::string routine{};
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  bool accumulates = false;  ///< Whether beta is not 0, so that the output is read too.
  bool pinned = false;       ///< Whether the operands are in page-locked memory.
  From from = From::left;    ///< The side of the square matrix, for routines that have one.
  std::int64_t batch = 1;    ///< The number of items, for a batched routine.
  /// The number of calls that read the same large input unchanged, and so share its upload.
  std::int64_t uses = 1;
};

/// The prediction for a Query, with the parts of the device's time. The parts overlap, so they may
/// add up to more than the whole. They are zero if the device has no prediction or the call does
/// not fit it.
struct BREAKEVEN_API Explanation {
  Query query{};
  Decision decision{};  ///< The route that the call would take once the device has started.
  double flops = 0;
  double upload_bytes = 0;
  double download_bytes = 0;
  Seconds upload{};
  Seconds kernel{};
  Seconds download{};
  Seconds start_up{};      ///< Paid once by a process, and not counted in the prediction.
  std::int64_t steps = 0;  ///< The number of pieces in which the device would run the call.

  /// Returns the prediction as a JSON object, as `breakeven explain --json` prints it.
  [[nodiscard]] std::string to_json() const;
};

/// What is known about a machine, and what follows from it. It is a snapshot that needs no Context,
/// and none of its functions measures anything or starts a device.
struct BREAKEVEN_API Report {
  Options options{};
  HostProfile host{};
  std::optional<DeviceProfile> device{};  ///< The first device in use, if there is one.
  std::vector<UnusedDevice> unused{};
  /// The file to which measurements are saved.
  std::filesystem::path profile_file{};
  /// Why the profile could not be saved or read again. It is empty if nothing failed.
  std::string profile_problem{};
  std::vector<DeviceProfile> other_devices{};  ///< The other devices in use.
  std::vector<Advice> advice{};                ///< It is empty for a healthy machine.
  /// Which server drives the GPU for this process, or why none does. It is empty in the report on a
  /// profile.
  std::string server{};
  /// Whether unchanged operands can stay on the device here, and if not, why. It is empty in the
  /// report on a profile.
  std::string keeping{};

  /// Returns a report on the newest host in a profile and its newest device, with the default
  /// Options. That host may be another machine. Throws ProfileError if the profile has no host.
  [[nodiscard]] static Report of(const Profile& profile);

  /// Returns the crossover of each routine that has been measured on both sides.
  [[nodiscard]] std::vector<Crossover> crossovers() const;

  /// Predicts how a call would be routed under `options`, without running it. Throws
  /// InvalidArgument for an unknown routine or an impossible size.
  [[nodiscard]] Explanation explain(const Query& query) const;

  /// Returns the report and its crossovers as the JSON that `breakeven report --json` prints.
  [[nodiscard]] std::string to_json() const;
};

/// Each writes several lines for people to read, as `breakeven report` and `breakeven explain` do.
BREAKEVEN_API std::ostream& operator<<(std::ostream& out, const Report& report);
BREAKEVEN_API std::ostream& operator<<(std::ostream& out, const Explanation& explanation);

}  // namespace breakeven

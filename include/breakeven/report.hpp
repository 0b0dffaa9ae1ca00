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

struct UnusedDevice {
  std::string name{};  ///< Empty if none was found.
  std::string reason{};
};

/// Something that slows this machine down.
struct Advice {
  /// "reference_blas", "openblas_kernel", "blas_threads", "link" or "noisy_calibration". Later
  /// releases may add more.
  std::string topic{};
  std::string evidence{};
  std::string remedy{};
};

/// The smallest square size from which the device is faster.
struct Crossover {
  std::string routine{};
  std::optional<std::int64_t> size{};  ///< Empty if the host always wins.
};

/// A call to predict. Solvers take their order in `n` and their right-hand sides in `k`.
struct Query {
  /// A routine with its type letter: "dgemm", "zpotrf", "dsolve_lu", "ssolve_cholesky".
  std::string routine{};
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  bool accumulates = false;  ///< beta is not 0, so the output is read too.
  bool pinned = false;
  From from = From::left;
  std::int64_t batch = 1;  ///< The items of a batched routine.
};

/// A prediction and its parts. The parts overlap, so they add up to more than the whole.
struct BREAKEVEN_API Explanation {
  Query query{};
  Decision decision{};  ///< For a device that has started.
  double flops = 0;
  double upload_bytes = 0;
  double download_bytes = 0;
  Seconds upload{};
  Seconds kernel{};
  Seconds download{};
  Seconds start_up{};  ///< Paid once by a process.
  std::int64_t steps = 0;

  [[nodiscard]] std::string to_json() const;
};

/// What is known about a machine, and what follows from it.
struct BREAKEVEN_API Report {
  Options options{};
  HostProfile host{};
  std::optional<DeviceProfile> device{};  ///< The first device in use.
  std::vector<UnusedDevice> unused{};
  /// Where measurements are saved, and if that failed, why.
  std::filesystem::path profile_file{};
  std::string profile_problem{};
  std::vector<DeviceProfile> other_devices{};
  std::vector<Advice> advice{};  ///< Empty for a healthy machine.

  /// The newest host in a profile, with its device. It may be another machine's.
  [[nodiscard]] static Report of(const Profile& profile);

  /// One for each routine that has been measured on both sides.
  [[nodiscard]] std::vector<Crossover> crossovers() const;

  /// Throws InvalidArgument for an unknown routine or an impossible size.
  [[nodiscard]] Explanation explain(const Query& query) const;

  [[nodiscard]] std::string to_json() const;
};

BREAKEVEN_API std::ostream& operator<<(std::ostream& out, const Report& report);
BREAKEVEN_API std::ostream& operator<<(std::ostream& out, const Explanation& explanation);

}  // namespace breakeven

#pragma once

#include <breakeven/export.hpp>

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace breakeven {

using Seconds = std::chrono::duration<double>;

/// Who produced a result. `split` means that each side produced a part.
enum class Side : std::uint8_t { cpu, gpu, split };

/// The code that runs a call on the host.
enum class Provider : std::uint8_t { blas, eigen };

/// Why a side was chosen. Later releases may add values.
enum class Reason : std::uint8_t {
  faster,          ///< It is predicted to finish first.
  too_close,       ///< The device's lead is within the calibration's spread.
  forced,          ///< The mode asks for it.
  trivial,         ///< The call has no product to compute.
  no_device,       ///< No device is in use; the report says why.
  not_calibrated,  ///< The routine has not been measured yet.
  start_up,        ///< The device is faster, but not by enough to wait for it to start.
  too_large,       ///< The call does not fit the device's memory budget or limits.
  turned_off,      ///< Options::routines leaves it out.
  retry,           ///< The side that has been losing is being timed again.
  resident,        ///< The routine has not been measured yet, and only the device has an input.
  estimated,       ///< The routine has no curves, and estimates or earlier calls favour this side.
};

/// Why the host redid work that was sent to the device. Later releases may add values.
enum class Redo : std::uint8_t {
  none,
  device_failure,
  out_of_memory,
  non_finite_input,
  failed_factorization,
  negligible_pivot,
  non_finite_result,
  extreme_scale,      ///< Squares of the input would overflow or underflow, or it is zero.
  near_threshold,     ///< Rounding could put a value on either side of the caller's bound.
  inaccurate_result,  ///< The device's result failed its check.
  graded,             ///< The host may find far more digits, as of small eigenvalues.
  defective,          ///< The eigenvectors are nearly dependent.
};

/// What happened to one call.
struct Decision {
  Side side = Side::cpu;
  Reason reason = Reason::faster;
  /// Each side's predicted time, transfers included; empty where there is no model.
  std::optional<Seconds> predicted_cpu{};
  std::optional<Seconds> predicted_gpu{};
  Seconds measured{};
  Redo redo = Redo::none;
  /// The driver's message, after a device failure.
  std::string redo_message{};
  /// What ran, or would have run, the host's part.
  Provider provider = Provider::blas;
  /// The way that the device ran it, or was planned to, such as "polar". Empty if neither is known.
  std::string_view method{};

  [[nodiscard]] bool redone() const { return redo != Redo::none; }
};

/// The enumerator's own name, as traces spell it.
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Side side);
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Provider provider);
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Reason reason);
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Redo redo);

/// One line for people: the side, the times and the reason.
BREAKEVEN_API std::ostream& operator<<(std::ostream& out, const Decision& decision);

}  // namespace breakeven

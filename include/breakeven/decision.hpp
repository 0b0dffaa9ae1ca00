#pragma once

#include <breakeven/export.hpp>

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace breakeven {

/// The type of the times in a Decision or an Explanation.
using Seconds = std::chrono::duration<double>;

/// Says which side produced a result. `split` means that several processors each produced a part.
enum class Side : std::uint8_t { cpu, gpu, split };

/// The code that runs a call on the host: the system's BLAS and LAPACK, or the built-in Eigen.
enum class Provider : std::uint8_t { blas, eigen };

/// Why a side was chosen. Later releases may add values.
enum class Reason : std::uint8_t {
  faster,          ///< It is predicted to finish first.
  too_close,       ///< The device's lead is within the spread, or Signs::automatic needs the host.
  forced,          ///< The mode, or GemmOptions::split, asks for it.
  trivial,         ///< A size or alpha is zero, which the host handles in every mode.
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
  none,                  ///< Nothing was redone.
  device_failure,        ///< The driver returned an error.
  out_of_memory,         ///< Device or pinned memory ran out.
  non_finite_input,      ///< The input has a NaN or an infinity.
  failed_factorization,  ///< The device's factorization failed, or given factors are singular.
  negligible_pivot,      ///< A pivot is within rounding of zero.
  non_finite_result,     ///< The device's result has a NaN or an infinity.
  extreme_scale,         ///< Squares of the input would overflow or underflow, or it is zero.
  near_threshold,        ///< Rounding could put a value on either side of the caller's bound.
  inaccurate_result,     ///< The device's result failed its check.
  graded,                ///< The matrix is badly scaled, and the host may find far more digits.
  defective,             ///< The eigenvectors are nearly dependent.
};

/// Says where one call ran, why, and how long it took.
struct Decision {
  Side side = Side::cpu;           ///< The side that produced the result, after any redo.
  Reason reason = Reason::faster;  ///< Why the call was routed as it was.
  /// Each side's predicted time, transfers included; empty where there is no model.
  std::optional<Seconds> predicted_cpu{};
  std::optional<Seconds> predicted_gpu{};
  /// The wall-clock time of the work, transfers and any redo included.
  Seconds measured{};
  Redo redo = Redo::none;  ///< Why the host redid the device's work, if it did.
  /// The driver's message, if the device failed.
  std::string redo_message{};
  /// The code that ran the host's part, or would have run it.
  Provider provider = Provider::blas;
  /// The algorithm that the device used, or was planned to use, such as "polar". It is empty if
  /// neither is known. The text is static, so it outlives the Decision.
  std::string_view method{};
  /// Whether the device read an input from a copy that it keeps from one call to the next.
  bool kept = false;

  /// Returns whether the host redid work that was sent to the device.
  [[nodiscard]] bool redone() const { return redo != Redo::none; }
};

/// Each returns the enumerator's own name, as traces spell it. The text is static.
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Side side);
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Provider provider);
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Reason reason);
[[nodiscard]] BREAKEVEN_API std::string_view to_string(Redo redo);

/// Writes the side, the times and the reason as one line for people to read, with no newline.
BREAKEVEN_API std::ostream& operator<<(std::ostream& out, const Decision& decision);

}  // namespace breakeven

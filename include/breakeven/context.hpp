#pragma once

#include <breakeven/options.hpp>
#include <breakeven/report.hpp>
#include <breakeven/statistics.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Every operation (gemm, solve, qr and the rest) takes a Context first and an options struct last,
// whose `mode`, if set, overrides the Context's for that call. Unless its own comment says
// otherwise, an operation blocks until its result is complete, and returns a Decision that says
// where it ran and why. Any number of threads may call operations at once.
//
// An operation throws InvalidArgument, before it writes anything, if shapes do not match, a view
// cannot be addressed, or an output is conjugated or overlaps another operand. (An overlapping
// input that has a step may be copied instead.) If the device fails, the host finishes the call.
// That is impossible only for an operand whose sole copy is on the device, and the call then throws
// DataLost or another DeviceError.
namespace breakeven {

namespace detail {
struct ContextAccess;
}

/// What Context::calibrate() measures.
struct CalibrationOptions {
  /// The routines to measure, with their type letters as in Query, such as "dpotrf". An empty list
  /// means dgemm, sgemm, dsolve_lu and dsolve_cholesky. The link is measured with any list.
  std::vector<std::string> routines{};
  /// Whether to measure larger sizes, with more repetitions. An empty `routines` then means every
  /// routine in every type, which takes minutes.
  bool thorough = false;
  /// Whether to skip whatever the profile already has. Nothing is then measured if another process
  /// is still calibrating the same profile after a wait.
  bool only_missing = false;
  /// Called on the calibrating thread before each step, with the step's name and the fraction of
  /// the steps already done. The name is valid only until the callback returns.
  std::function<void(std::string_view step, double done)> progress{};
};

/// Routes operations, and owns the profile, the devices and their memory pools. Its functions are
/// safe to call from many threads at once, except for moving and destroying it.
class BREAKEVEN_API Context {
 public:
  /// Takes its options from the environment and loads the saved profile. With Calibrate::at_start
  /// it then blocks to measure gemm, solve and the link, if the profile lacks them. It shares its
  /// devices and budgets with the drop-in and with other Contexts made this way, unless the
  /// variables have changed since or those have lost a device.
  ///
  /// Throws InvalidArgument for a bad option or a trace file that cannot be opened, and
  /// ProfileError if a profile that the options name is damaged or unreadable.
  Context();
  /// As Context(), but it takes the options from the argument alone, and has devices and budgets of
  /// its own.
  explicit Context(Options options);
  /// Afterwards `other` may only be assigned to or destroyed. Any other use throws InvalidArgument.
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  /// Returns the options in force. The reference is valid until the Context is destroyed, moved
  /// from or assigned to.
  [[nodiscard]] const Options& options() const;

  /// Returns a snapshot of what is known about this machine. It neither measures nor starts a
  /// device, so for a device that has not started it shows what the profile says.
  [[nodiscard]] Report report() const;

  /// Returns the totals of the calls and transfers so far. It starts nothing.
  [[nodiscard]] Statistics statistics() const;

  /// Measures routines on the host and, unless the mode is cpu, on the device, which it starts. It
  /// blocks until it is done, and later calls are routed by the new curves. Throws InvalidArgument
  /// for an unknown routine. A failure to save the profile is not thrown, but shown in
  /// Report::profile_problem.
  void calibrate(const CalibrationOptions& options = {});

  /// Starts every allowed device now, instead of when the calls justify it, and blocks until they
  /// have started. With Calibrate::at_start it then measures what the constructor would, if that is
  /// missing for them. Returns whether a device is in use; if none is, report() says why.
  bool start_device();

  /// Returns whether a device has finished starting and is still in use. It does not start one.
  [[nodiscard]] bool device_started() const;

 private:
  friend struct detail::ContextAccess;
  struct State;
  explicit Context(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

/// Returns the process-wide Context, which is never destroyed. The first call makes it as Context()
/// does, so that call may block or throw in the same way.
[[nodiscard]] BREAKEVEN_API Context& default_context();

/// Returns the library's release, such as "0.1.0". The text is static.
[[nodiscard]] BREAKEVEN_API std::string_view version();

}  // namespace breakeven

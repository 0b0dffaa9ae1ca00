#pragma once

#include <breakeven/options.hpp>
#include <breakeven/report.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven {

namespace detail {
struct ContextAccess;
}

struct CalibrationOptions {
  /// Routines with their type letters, as in Query. Empty: gemm, solve and the link.
  std::vector<std::string> routines{};
  /// Larger sizes and more repetitions; and if `routines` is empty, every routine and type.
  bool thorough = false;
  /// Keep what the profile already has.
  bool only_missing = false;
  /// Called before each step with its name and the fraction of the steps already done.
  std::function<void(std::string_view step, double done)> progress{};
};

/// Owns the profile, the device and their pools. Every member is safe to call from many threads.
class BREAKEVEN_API Context {
 public:
  /// Takes its options from the environment. Loads the saved profile, or calibrates. It shares its
  /// devices and budgets with the drop-in, and with every other Context that is made this way.
  Context();
  /// Has devices and budgets of its own.
  explicit Context(Options options);
  /// Any use of `other` but assigning to it then throws InvalidArgument.
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  [[nodiscard]] const Options& options() const;

  /// Does not start the device, so it shows the saved verdict on one that has not started.
  [[nodiscard]] Report report() const;

  /// Measures again and saves the result.
  void calibrate(const CalibrationOptions& options = {});

  /// Pays the devices' start-up now, instead of when the calls justify it. Returns whether a
  /// device is in use; if not, report() says why.
  bool start_device();

  [[nodiscard]] bool device_started() const;

 private:
  friend struct detail::ContextAccess;
  struct State;
  explicit Context(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

/// The process-wide Context. It is made on first use and never destroyed.
[[nodiscard]] BREAKEVEN_API Context& default_context();

/// The library's release, such as "0.1.0".
[[nodiscard]] BREAKEVEN_API std::string_view version();

}  // namespace breakeven

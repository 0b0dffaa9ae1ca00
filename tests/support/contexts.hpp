#pragma once

#include "tests/support/device_under_test.hpp"
#include "tests/support/temporary_folder.hpp"

#include <breakeven/breakeven.hpp>

#include <sstream>

namespace breakeven::testing {

/// Sends every call to the device under test. Nothing is measured and no saved profile is found.
inline Options forced_options() {
  static const TemporaryFolder no_profiles;
  return {.mode = Mode::gpu,
          .profile = no_profiles.path(),
          .backend = backend_under_test(),
          .calibrate = Calibrate::never,
          .idle_seconds = INFINITY};  // Or it would take the failure that a test has planned.
}

/// The same, with tiles and chunks so small that a matrix of 20 rows has many of each.
inline Options tiny_options() {
  Options options = forced_options();
  options.tile = 8;
  options.chunk = 512;
  return options;
}

// Tests share these, since a CUDA device is slow to start. Like the process-wide Context, they
// are never destroyed.
inline Context& forced_context() {
  static auto* const context = new Context(forced_options());
  return *context;
}

inline Context& tiny_context() {
  static auto* const context = new Context(tiny_options());
  return *context;
}

inline Context& served_context() {
  static auto* const context = [] {
    Options options = forced_options();
    options.server = true;
    options.idle_seconds = 1;
    return new Context(options);
  }();
  return *context;
}

template <class Printable>
std::string text_of(const Printable& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

/// Whether the side that `mode` forces produced the whole result at the first attempt. Recovery
/// would otherwise hide a broken device path.
inline ::testing::AssertionResult ran_on(Mode mode, const Decision& decision) {
  if (decision.side == (mode == Mode::gpu ? Side::gpu : Side::cpu) && !decision.redone()) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "mode " << to_string(mode) << " gave " << decision;
}

/// A fixture for tests that need the device under test.
class DeviceTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!tiny_context().start_device()) {
      skip_without_device(text_of(tiny_context().report()));
    }
  }
};

}  // namespace breakeven::testing

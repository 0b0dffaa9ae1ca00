#pragma once

#include "tests/support/simulation.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <stdexcept>

namespace breakeven::testing {

/// The dials of the module that the library opens as its simulated back end.
inline Simulation& dials() {
  static Simulation* const simulation = [] {
    void* module = dlopen(BREAKEVEN_SIMULATED_BACKEND, RTLD_NOW | RTLD_LOCAL);
    void* entry = module != nullptr ? dlsym(module, "breakeven_simulation") : nullptr;
    if (entry == nullptr) {
      throw std::runtime_error("cannot open " BREAKEVEN_SIMULATED_BACKEND);
    }
    return reinterpret_cast<decltype(&breakeven_simulation)>(entry)();
  }();
  return *simulation;
}

/// Restores every setting, and counts calls and opened devices from zero again.
inline void reset_dials() {
  const Simulation defaults;
  Simulation& now = dials();
  now.longest_delay_us = defaults.longest_delay_us.load();
  now.fail_at = defaults.fail_at.load();
  now.fail_for_good = defaults.fail_for_good.load();
  now.wrong_results = defaults.wrong_results.load();
  now.emulation_gain = defaults.emulation_gain.load();
  now.untested_error = defaults.untested_error.load();
  now.has_clusters = defaults.has_clusters.load();
  now.flops_emulated = 0;
  now.faulty_routine = defaults.faulty_routine.load();
  now.is_reset = defaults.is_reset.load();
  now.copies = 0;
  now.dropped_copy = defaults.dropped_copy.load();
  now.missing_kernel = defaults.missing_kernel.load();
  now.fast_svd_flaw = defaults.fast_svd_flaw.load();
  now.eigensolver_flaw = defaults.eigensolver_flaw.load();
  now.workspace_answer = defaults.workspace_answer.load();
  now.device_count = defaults.device_count.load();
  now.memory_bytes = defaults.memory_bytes.load();
  now.device_bytes_available = defaults.device_bytes_available.load();
  now.pinned_bytes_available = defaults.pinned_bytes_available.load();
  now.failing_device = defaults.failing_device.load();
  for (std::size_t i = 0; i < now.flops_done.size(); ++i) {
    now.seconds_per_flop.at(i) = 0;
    now.flops_done.at(i) = 0;
  }
  now.calls = 0;
  now.opened_devices = 0;
}

/// Makes the device call that comes after `skipped` more of them fail.
inline void fail_after(std::int64_t skipped, bool for_good) {
  dials().fail_for_good = for_good;
  dials().fail_at = dials().calls + skipped;
}

/// A fixture for tests that turn the dials.
class SimulatorTest : public ::testing::Test {
 protected:
  void SetUp() override { reset_dials(); }
  void TearDown() override { reset_dials(); }
};

}  // namespace breakeven::testing

#pragma once

#include "tests/support/dials.hpp"
#include "tests/support/temporary_folder.hpp"

#include <breakeven/breakeven.hpp>

#include <gtest/gtest.h>

namespace breakeven::testing {

/// A fixed cost and then a steady rate.
inline Curve invented_curve(double fixed_seconds, double work_per_second) {
  Curve curve;
  for (const double work : {1e2, 1e4, 1e6, 1e8, 1e10}) {
    curve.push_back({work, fixed_seconds + work / work_per_second, 0.01});
  }
  return curve;
}

/// Replaces what a first calibration measures: a host of 1 GFLOP/s, and a device and link that are
/// far faster after a fixed cost of some microseconds.
inline void invent_fast_device(HostProfile& host, DeviceProfile& device) {
  for (const char* routine : {"dgemm", "sgemm", "dsolve_lu", "dsolve_cholesky"}) {
    host.blas[routine] = invented_curve(1e-7, 1e9);
    host.eigen[routine] = invented_curve(1e-7, 5e8);
    device.kernels[routine] = invented_curve(5e-6, 1e14);
    device.calls[routine] = invented_curve(2e-5, 2e13);
  }
  host.stream_bytes_per_second = 1e10;
  device.stream_bytes_per_second = 1e13;
  const Curve link = invented_curve(2e-6, 1e12);
  device.link = {{link, link, link}, {link, link, link}, link, link, 4e-6};
}

/// Those rates as the profile of this machine and the simulated device.
inline Profile fast_device_profile(double start_up_seconds) {
  // Only a calibration gives the keys under which a Context looks for its entries.
  static const Profile measured = [] {
    const TemporaryFolder folder;
    const Options options{.profile = folder.path() / "profile.json",
                          .backend = BREAKEVEN_SIMULATED_BACKEND,
                          .calibrate = Calibrate::never};
    Context(options).calibrate({.routines = {"dgemm"}});
    return Profile::load(options.profile);
  }();
  Profile profile = measured;
  invent_fast_device(profile.hosts.at(0), profile.devices.at(0));
  profile.devices[0].start_up_seconds = start_up_seconds;
  return profile;
}

/// Saves that profile in `folder`, resets the simulated device, and returns options that use both.
inline Options fast_device_options(const TemporaryFolder& folder, double start_up_seconds) {
  const std::filesystem::path file = folder.path() / "profile.json";
  fast_device_profile(start_up_seconds).save(file);
  reset_dials();
  return {.profile = file, .backend = BREAKEVEN_SIMULATED_BACKEND};
}

/// By those rates, 16 ms on the host and some microseconds on the device.
inline Decision large_gemm(Context& ctx, Index n = 200) {
  const std::vector<double> ones(n * n, 1);
  std::vector<double> product(n * n);
  const auto a = col_major(ones.data(), n, n);
  Decision decision = gemm(ctx, 1, a, a, 0, col_major(product.data(), n, n));
  EXPECT_TRUE(std::ranges::count(product, static_cast<double>(n)) == n * n);
  return decision;
}

}  // namespace breakeven::testing

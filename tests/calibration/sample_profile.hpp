#pragma once

#include <breakeven/errors.hpp>
#include <breakeven/profile.hpp>

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/support/text.hpp"

namespace breakeven::testing {

/// Invented, with a different value in every field. profile_version_1.json holds the same.
inline Profile sample_profile() {
  const HostProfile host{.identity = {"Invented CPU", 16, "Invented BLAS", 8},
                         .blas = {{"dgemm", {{1024, 1.5e-6, 0.125}, {2e9, 0.004, 0.01}}}},
                         .eigen = {{"dgemm", {{1024, 2.5e-6, 0}}}},
                         .stream_bytes_per_second = 9e10};
  const DeviceProfile device{
      .signature = "invented on Invented CPU, 16 cores",
      .name = "Invented GPU",
      .driver = "1.2",
      .connection = "PCIe x16",
      .memory_bytes = 85'000'000'001,
      .simulated = true,
      .start_up_seconds = 0.75,
      .link = {.upload = {{{4096, 1e-5, 0}}, {{4096, 2e-5, 0}}, {{4096, 3e-5, 0}}},
               .download = {{{4096, 4e-5, 0}}, {{4096, 5e-5, 0}}, {{4096, 6e-5, 0}}},
               .pinned_duplex = {{4096, 7e-5, 0}},
               .staged_duplex = {{4096, 8e-5, 0}},
               .round_trip_seconds = 9e-5,
               .chunk_bytes = 1048576,
               .bypass_cache = true},
      .kernels = {{"dgemm", {{2e9, 1e-4, 0.02}}}},
      .calls = {{"dgemm", {{2e9, 1e-3, 0.03}}}},
      .stream_bytes_per_second = 2e12};
  return {{host}, {device}};
}

/// A profile of one host, which knows one routine.
inline Profile host_profile(const std::string& cpu, const std::string& routine = "dgemm",
                            double seconds = 1) {
  return {.hosts = {{.identity = {.cpu = cpu}, .blas = {{routine, {{1000, seconds, 0}}}}}}};
}

inline std::string read_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// Whether `action` throws a ProfileError whose message has `cause` in it.
template <class Action>
::testing::AssertionResult is_refused(const Action& action, std::string_view cause) {
  return throws<ProfileError>([&] { static_cast<void>(action()); }, {cause});
}

}  // namespace breakeven::testing

#pragma once

#include <breakeven/export.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <future>

namespace breakeven::testing {

enum class Flaw : std::uint8_t { none, reports_failure, not_a_number, inaccurate };

/// What stands for a program's own stream: the end of the work that is queued on it.
using ForeignStream = std::shared_future<void>;

/// The dials of the simulated back end, shared by all of its devices.
///
/// For programs that cannot reach them, BREAKEVEN_SIMULATED_DELAY_US and
/// BREAKEVEN_SIMULATED_LOSE_AT give the first values of `longest_delay_us` and, for good,
/// `fail_at`; BREAKEVEN_SIMULATED_DEVICES that of `device_count`; BREAKEVEN_SIMULATED_EMULATION
/// that of `emulation_gain`; BREAKEVEN_SIMULATED_FREE_BYTES that of `device_bytes_available`;
/// BREAKEVEN_SIMULATED_EXCLUSIVE sets `is_exclusive`; and BREAKEVEN_SIMULATED_MFLOPS the rate that
/// the first device's `seconds_per_flop` stands for.
struct Simulation {
  /// Each piece of stream work waits a seeded random time up to this.
  std::atomic<int> longest_delay_us{0};
  /// Calls into devices so far. Polls that find an event pending are not counted.
  std::atomic<std::int64_t> calls{0};
  /// The call that fails, counted as `calls` is; negative for none. An allocation that fails once
  /// is out of memory.
  std::atomic<std::int64_t> fail_at{-1};
  /// The failure is sticky: that device drops its queued work, and all its later calls fail.
  std::atomic<bool> fail_for_good{false};
  /// If not 0, the failure is this signal to the process, in place of an error.
  std::atomic<int> fail_by_signal{0};
  /// If not negative, only this device's calls are counted, and only they can fail.
  std::atomic<int> failing_device{-1};
  /// Each of the first devices adds this long to a kernel, for each flop.
  std::array<std::atomic<double>, 4> seconds_per_flop{};
  /// How many times as fast an emulated gemm is, in that added time; 0 if there is no emulation.
  std::atomic<double> emulation_gain{0};
  /// If not negative, emulation and hetrf are of an untested library, and are off by this share.
  std::atomic<double> untested_error{-1};
  /// Without them, a device cannot run our own LU, and has no bulk-copy engine either.
  std::atomic<bool> has_clusters{true};
  /// gemm returns twice its product, with no error.
  std::atomic<bool> wrong_results{false};
  /// Copies so far, and the one that moves nothing, with no error; negative for none.
  std::atomic<std::int64_t> copies{0};
  std::atomic<std::int64_t> dropped_copy{-1};
  /// What is wrong with the kernel gesdd; and with syevd and gesvd.
  std::atomic<Flaw> fast_svd_flaw{Flaw::none};
  std::atomic<Flaw> eigensolver_flaw{Flaw::none};
  /// The number of a Routine that the libraries are known to get wrong; negative for none.
  std::atomic<int> faulty_routine{-1};
  /// That of one that has no kernel.
  std::atomic<int> missing_kernel{-1};
  /// The program has reset every device.
  std::atomic<bool> is_reset{false};
  /// If not 0, what every work space query answers.
  std::atomic<std::size_t> workspace_answer{0};
  std::atomic<int> device_count{1};
  std::atomic<bool> is_exclusive{false};
  /// Of devices that are opened afterwards.
  std::atomic<std::size_t> memory_bytes{std::size_t{4} << 30};
  /// Allocations past these many bytes in all fail.
  std::atomic<std::size_t> device_bytes_available{SIZE_MAX};
  std::atomic<std::size_t> pinned_bytes_available{SIZE_MAX};

  // Readings.
  std::atomic<std::size_t> device_bytes{0};
  std::atomic<std::size_t> pinned_bytes{0};
  std::atomic<int> opened_devices{0};
  std::array<std::atomic<double>, 4> flops_done{};
  std::atomic<double> flops_emulated{0};
};

/// Names a file that holds a Simulation, to be used in place of the module's own.
inline constexpr const char* shared_dials_variable = "BREAKEVEN_SIMULATED_DIALS";

}  // namespace breakeven::testing

extern "C" BREAKEVEN_API breakeven::testing::Simulation* breakeven_simulation();

#pragma once

#include "routines/call.hpp"

#include <breakeven/decision.hpp>

#include <array>

// The few rates, each of which takes milliseconds to measure, from which the model presumes the
// time of a routine that has no curves.
namespace breakeven {

inline constexpr Index emulated_gauge_order = 1024;

/// The rate of gemm on a host, and the provider that reaches it. Until it has been probed it is
/// presumed to be a fast one, so that a doubtful call stays there and is timed.
struct HostRate {
  double flops_per_second = 1e12;
  Provider provider = Provider::blas;
};

/// What is known of a device besides its curves. The defaults are presumed of one that has never
/// been started.
struct Gauge {
  double start_up_seconds = 0.4;
  /// 0 until it has been started.
  std::size_t memory_bytes = 0;
  /// The rate at which pageable operands cross the link.
  double link_bytes_per_second = 20e9;
  /// gemm's best rate in single and in double precision, or 0 until it has been measured. A complex
  /// product does as many flops in a second as a real one.
  std::array<double, 2> flops_per_second{};
  /// The rate of an emulated FP64 gemm of order `emulated_gauge_order`. It is measured only on a
  /// device whose native one is slow.
  double emulated_flops_per_second = 0;

  [[nodiscard]] static constexpr std::size_t place_of(ScalarType scalar) {
    return is_single(scalar) ? 0 : 1;
  }

  [[nodiscard]] bool knows(ScalarType scalar) const {
    return flops_per_second.at(place_of(scalar)) > 0;
  }

  /// For a type that it does not know, returns the lowest rate that it does.
  [[nodiscard]] double rate(ScalarType scalar) const;

  /// Takes in other measurements of the same device. Noise only ever adds time, so the best count.
  void improve(const Gauge& other);
};

}  // namespace breakeven

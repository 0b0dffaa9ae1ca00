#pragma once

#include "routines/scalar.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>

// NumPy changes a matrix between C and Fortran order with one ?copy for each column. That waits on
// memory, for longer than the GPU takes to decompose the matrix, and several threads wait less.
namespace breakeven {

/// The arguments of ?copy. Strides count elements.
struct StridedCopy {
  /// Shorter copies end before they could be handed out.
  static constexpr Index shortest_shared = 1024;

  ScalarType scalar = ScalarType::d;
  Index count = 0;
  const std::byte* from = nullptr;
  Index from_stride = 1;
  std::byte* to = nullptr;
  Index to_stride = 1;
};

/// Decides which copies are shared among threads, by timing them both ways. It counts in integers,
/// and so leaves the caller's floating-point flags alone.
class CopySharing {
 public:
  using Time = std::chrono::nanoseconds;

  enum class Way : std::uint8_t { untimed, alone, shared };

  /// Copies are judged this many at a time, since only one in up to 16 opens new cache lines.
  static constexpr int window = 16;
  /// For each part that sharing may lose, this many are spent copying alone.
  static constexpr int retry_spacing = 50;
  /// What sharing may lose before it has saved anything. It pays for starting the threads.
  static constexpr Time first_credit = std::chrono::milliseconds(2);
  /// The most of its past savings that sharing may lose again when the machine becomes busy.
  static constexpr Time most_credit = std::chrono::milliseconds(50);

  /// How to make the next copy. Unless that is `untimed`, observe() must follow.
  [[nodiscard]] Way way_for(const StridedCopy& copy);

  void observe(Time start, Time end);

 private:
  /// Copies that each move the next row or column of one matrix.
  struct Run {
    Index length = 0;
    Way way = Way::untimed;
    Time window_start{};
    Time window_busy{};
    Time last_alone{};
    /// The lesser of the last two windows that ran alone; 0 until there are two.
    Time alone{};
  };

  void end_window(Time busy, Time elapsed);

  StridedCopy last_;
  Run run_;
  Time credit_ = first_credit;
};

}  // namespace breakeven

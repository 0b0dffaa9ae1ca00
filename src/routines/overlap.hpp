#pragma once

#include "routines/routines.hpp"

#include <utility>

namespace breakeven {

/// The memory of a matrix that is not empty: `count` runs of `length` bytes, `pitch` apart.
struct Runs {
  Runs(const void* data, Index rows, Index cols, Index ld, ScalarType scalar)
      : first(reinterpret_cast<std::intptr_t>(data)),
        count(cols),
        length(rows * element_bytes(scalar)),
        pitch(count == 1 ? length : ld * element_bytes(scalar)) {}

  [[nodiscard]] Index end() const { return first + (count - 1) * pitch + length; }

  Index first;
  Index count;
  Index length;
  Index pitch;
};

/// Exact, so neighbouring blocks of one matrix, whose columns interleave, do not count.
inline bool overlap(Runs a, Runs b) {
  if (a.end() <= b.first || b.end() <= a.first) {
    return false;
  }
  if (a.count > b.count) {
    std::swap(a, b);
  }
  for (Index i = 0; i < a.count; ++i) {
    const Index begin = a.first + i * a.pitch - b.first;
    const Index next = begin < b.length ? 0 : (begin - b.length) / b.pitch + 1;
    if (next < b.count && next * b.pitch < begin + a.length) {
      return true;
    }
  }
  return false;
}

/// Whether a valid call writes to memory that another of its matrices is in. Vectors that replace
/// the matrix that they are of do not count.
inline bool has_overlapping_output(const Call& call) {
  Accesses access = accesses(call);
  if (call.eigen.spectrum.kind == Spectrum::Kind::interval) {
    // The caller need only have room for as many vectors as there turn out to be.
    access.c.cols = std::min<Index>(access.c.cols, 1);
  }
  const auto runs = [&](Slot slot) {
    if (const Index step = call[slot].step; step != 1 && access[slot].cols == 1) {
      const Storage lowest = call[slot].at(step < 0 ? access[slot].rows - 1 : 0, 0, call.scalar);
      return Runs(lowest.data, 1, access[slot].rows, std::abs(step), call.scalar);
    }
    return Runs(call[slot].data, access[slot].rows, access[slot].cols, call[slot].ld, call.scalar);
  };
  const auto clash = [&](Slot earlier, Slot later) {
    const bool replaces_a = earlier == Slot::a && !access[later].read &&
                            has(call, Trait::spectral) && !has(call, Trait::nonsymmetric) &&
                            call[later].data == call.a.data;
    return (access[earlier].written || access[later].written) && !replaces_a &&
           access[earlier].elements() > 0 && access[later].elements() > 0 &&
           overlap(runs(earlier), runs(later));
  };
  return clash(Slot::a, Slot::b) || clash(Slot::a, Slot::c) || clash(Slot::b, Slot::c);
}

}  // namespace breakeven

#pragma once

#include "host/matrix.hpp"
#include "routines/routines.hpp"

#include <vector>

namespace breakeven::calibration {

/// Random operands on which a call succeeds. The same shape always gets the same values.
class Problem {
 public:
  /// Of a matrix whose singular values are computed. A plain random square one is now and then
  /// nearly singular in single precision, and the device then takes a method ten times slower.
  enum class Conditioning : std::uint8_t { plain, good };

  /// `shape` needs no storage.
  Problem(const Call& shape, int threads, Conditioning conditioning = Conditioning::plain);

  [[nodiscard]] const Call& call() const { return call_; }

  /// Puts back the inputs that a run overwrites.
  void reset();

  /// Whether the outputs are those of `other`, to within rounding.
  [[nodiscard]] bool agrees_with(const Problem& other) const;

 private:
  void fill(Slot slot);
  void fill_pivots();
  void fill_tau();

  Call call_;
  int threads_;
  /// Added to the diagonal of a.
  double shift_;
  std::vector<host::Matrix> memory_;
  std::vector<Index> pivots_;
};

}  // namespace breakeven::calibration

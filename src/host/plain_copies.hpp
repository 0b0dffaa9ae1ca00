#pragma once

#include "host/matrix.hpp"
#include "routines/turning.hpp"

namespace breakeven::host {

/// Column-major copies of the operands of a call that needs_host_copies().
class PlainCopies {
 public:
  /// Throws std::bad_alloc.
  PlainCopies(const Call& call, int threads);

  /// The same call on the copies.
  [[nodiscard]] const Call& call() const { return plain_; }

  /// After a failure, an output that is no input holds nothing, and is left as it was.
  void write_back(bool succeeded) const;

 private:
  [[nodiscard]] CopyShape shape_of(Slot slot) const;

  Call given_;
  Call plain_;
  int threads_;
  std::array<Matrix, matrices.size()> copies_;
};

}  // namespace breakeven::host

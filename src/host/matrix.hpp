#pragma once

#include "routines/call.hpp"

#include <cstdlib>
#include <functional>
#include <memory>

namespace breakeven::host {

/// An uninitialized column-major matrix on the heap. Large ones ask for huge pages, which are
/// several times cheaper to touch for the first time.
class Matrix {
 public:
  Matrix() = default;
  /// Throws std::bad_alloc.
  Matrix(Index rows, Index cols, ScalarType scalar);

  [[nodiscard]] Storage storage() const { return {memory_.get(), ld_}; }

 private:
  struct Free {
    void operator()(std::byte* memory) const noexcept { std::free(memory); }
  };

  std::unique_ptr<std::byte, Free> memory_;
  Index ld_ = 1;
};

struct CopyShape {
  Index rows = 0;  ///< Of the destination, as are `cols` and `part`.
  Index cols = 0;
  ScalarType scalar = ScalarType::d;
  Part part = Part::full;
  bool transposed = false;
  bool conjugated = false;
};

/// Copies between matrices, which may be turned or conjugated, on up to `threads` threads if they
/// are large. On one thread it allocates nothing, and so cannot fail.
void copy(Storage from, Storage to, CopyShape shape, int threads);

/// It must have no more columns than rows.
void set_identity(Storage matrix, Index rows, Index cols, ScalarType scalar);

/// Transposes a square matrix where it lies.
void transpose_in_place(Storage matrix, Index n, ScalarType scalar, int threads);

/// Runs `body` on parts of [0, count), on as many of `threads` as `bytes` of work repay.
void for_each_part(Index count, double bytes, int threads, const std::function<void(Range)>& body);

}  // namespace breakeven::host

#pragma once

#include "host/arithmetic.hpp"

#include <map>
#include <memory>

// Matrices as values, on either side, so that an iteration reads as its formulas do. An operator
// gives a new matrix, except that a multiple, an adjoint and a block share their operand's memory.
namespace breakeven::host {

class Algebra;

/// The matrix `weight` op(`storage`), which is rows x cols.
struct Dense {
  Algebra* algebra = nullptr;
  Storage storage{};
  Index rows = 0;
  Index cols = 0;
  Transpose op = Transpose::none;
  double weight = 1;
  /// The memory is used again once no matrix holds this.
  std::shared_ptr<void> lease{};

  [[nodiscard]] Dense block(Range row_range, Range col_range) const;
  [[nodiscard]] ScalarType scalar() const;
};

/// It must outlive its matrices.
class Algebra {
 public:
  explicit Algebra(Arithmetic& side) : side_(side) {}

  [[nodiscard]] Arithmetic& side() const { return side_; }

  /// Its elements are unspecified.
  [[nodiscard]] Dense matrix(Index rows, Index cols);
  /// Memory that the caller owns.
  [[nodiscard]] Dense view(Storage storage, Index rows, Index cols) {
    return {this, storage, rows, cols};
  }
  /// These two are made once for each order, and shared.
  [[nodiscard]] Dense identity(Index order);
  [[nodiscard]] Pivots pivots(Index order);

 private:
  struct Memory {
    Index elements;
    std::byte* data;
    std::weak_ptr<void> lease;
  };

  Arithmetic& side_;
  std::vector<Memory> memory_;
  std::map<Index, Storage> identities_;
  std::map<Index, Pivots> pivots_;
};

[[nodiscard]] Dense operator*(double factor, Dense a);
[[nodiscard]] Dense adjoint(Dense a);
[[nodiscard]] Dense operator+(const Dense& a, const Dense& b);
[[nodiscard]] Dense operator-(const Dense& a, const Dense& b);
[[nodiscard]] Dense operator*(const Dense& a, const Dense& b);

/// A contiguous matrix of its own, with no weight or op, which may be written.
[[nodiscard]] Dense copy_of(const Dense& a);
/// `to` has no weight or op.
void assign(const Dense& from, const Dense& to);
/// c = a b + beta c, likewise.
void multiply_into(const Dense& a, const Dense& b, const Dense& c, double beta);

[[nodiscard]] Dense identity_like(const Dense& a);
[[nodiscard]] Dense hermitian_part(const Dense& a);

/// a⁻¹ b. It is not finite if a is singular.
[[nodiscard]] Dense solve(const Dense& a, const Dense& b);
[[nodiscard]] Dense inverse(const Dense& a);

/// Frobenius's. It waits for the side.
[[nodiscard]] double norm(const Dense& a);

/// The root of the sum of the squares of all the terms in a b. Rounding either factor changes the
/// product by about this many roundings.
[[nodiscard]] double size_of_terms(const Dense& a, const Dense& b);

}  // namespace breakeven::host

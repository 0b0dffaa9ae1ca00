#pragma once

#include <breakeven/export.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace breakeven {

/// The base of the library's own errors. Standard exceptions, such as std::bad_alloc when ordinary
/// host memory runs out, are passed on as they are.
class BREAKEVEN_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or option cannot be used. Nothing has been written.
class BREAKEVEN_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A matrix cannot be factored or inverted. The derived type says why.
class BREAKEVEN_API FactorizationError : public Error {
 public:
  FactorizationError(const std::string& message, std::int64_t index)
      : Error(message), index_(index) {}

  /// Returns the position at fault, counted from zero. For a pivot or a minor, that is LAPACK's
  /// `info` less one.
  [[nodiscard]] std::int64_t index() const noexcept { return index_; }

 private:
  std::int64_t index_;
};

/// A matrix is singular: the pivot at index() is exactly zero.
class BREAKEVEN_API SingularMatrix : public FactorizationError {
 public:
  using FactorizationError::FactorizationError;
};

/// An item of a batch is singular. index() is the position of the zero pivot within that item.
class BREAKEVEN_API SingularInBatch : public SingularMatrix {
 public:
  SingularInBatch(const std::string& message, std::int64_t item, std::int64_t index)
      : SingularMatrix(message, index), item_(item) {}

  /// Returns the first singular item, counted from zero.
  [[nodiscard]] std::int64_t item() const noexcept { return item_; }

 private:
  std::int64_t item_;
};

/// The leading minor that ends at index() is not positive definite.
class BREAKEVEN_API NotPositiveDefinite : public FactorizationError {
 public:
  using FactorizationError::FactorizationError;
};

/// An item of a batch is not positive definite. index() is the position within that item.
class BREAKEVEN_API NotPositiveDefiniteInBatch : public NotPositiveDefinite {
 public:
  NotPositiveDefiniteInBatch(const std::string& message, std::int64_t item, std::int64_t index)
      : NotPositiveDefinite(message, index), item_(item) {}

  /// Returns the first item that is not positive definite, counted from zero.
  [[nodiscard]] std::int64_t item() const noexcept { return item_; }

 private:
  std::int64_t item_;
};

/// The matrix given to least_squares lacks full rank: its column (of a wide matrix, its row) at
/// index() is a combination of those before it.
class BREAKEVEN_API RankDeficient : public FactorizationError {
 public:
  using FactorizationError::FactorizationError;
};

/// A decomposition, an operation of functions.hpp, or a solve with the symmetric or Hermitian
/// structure, was given a NaN or an infinity.
class BREAKEVEN_API NonFiniteInput : public Error {
 public:
  using Error::Error;
};

/// An eigensolver or an SVD ran out of iterations on the host, which retries the device's failures.
class BREAKEVEN_API NoConvergence : public Error {
 public:
  using Error::Error;
};

/// The eigenvector at index() is a combination of those before it, to within what rounding can
/// tell.
class BREAKEVEN_API DefectiveMatrix : public FactorizationError {
 public:
  using FactorizationError::FactorizationError;
};

/// A matrix has no principal square root or logarithm in its own type.
class BREAKEVEN_API NoPrincipalValue : public Error {
 public:
  using Error::Error;
};

/// A matrix equation has no solution or many, to within what rounding can tell.
class BREAKEVEN_API SingularEquation : public Error {
 public:
  using Error::Error;
};

/// A profile cannot be read or saved.
class BREAKEVEN_API ProfileError : public Error {
 public:
  using Error::Error;
};

/// The device failed or is absent. The buffers and transfers of transfer.hpp throw this. An
/// operation finishes on the host instead, unless an operand is in device memory alone.
class BREAKEVEN_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// The device was lost while it held the only copy of a matrix.
class BREAKEVEN_API DataLost : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Pinned or device memory, or the budget for it, is used up.
class BREAKEVEN_API OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace breakeven

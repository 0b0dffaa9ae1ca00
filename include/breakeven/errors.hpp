#pragma once

#include <breakeven/export.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace breakeven {

/// The base of every error that the library throws.
class BREAKEVEN_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or option cannot be used. Nothing has been written.
class BREAKEVEN_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A matrix cannot be factored or inverted.
class BREAKEVEN_API FactorizationError : public Error {
 public:
  FactorizationError(const std::string& message, std::int64_t index)
      : Error(message), index_(index) {}

  /// The diagonal position at fault, counted from zero: LAPACK's `info` less one.
  [[nodiscard]] std::int64_t index() const noexcept { return index_; }

 private:
  std::int64_t index_;
};

/// The pivot at index() is exactly zero.
class BREAKEVEN_API SingularMatrix : public FactorizationError {
 public:
  using FactorizationError::FactorizationError;
};

/// The same for one item of a batch.
class BREAKEVEN_API SingularInBatch : public SingularMatrix {
 public:
  SingularInBatch(const std::string& message, std::int64_t item, std::int64_t index)
      : SingularMatrix(message, index), item_(item) {}

  [[nodiscard]] std::int64_t item() const noexcept { return item_; }

 private:
  std::int64_t item_;
};

/// The leading minor that ends at index() is not positive definite.
class BREAKEVEN_API NotPositiveDefinite : public FactorizationError {
 public:
  using FactorizationError::FactorizationError;
};

/// The same for one item of a batch.
class BREAKEVEN_API NotPositiveDefiniteInBatch : public NotPositiveDefinite {
 public:
  NotPositiveDefiniteInBatch(const std::string& message, std::int64_t item, std::int64_t index)
      : NotPositiveDefinite(message, index), item_(item) {}

  [[nodiscard]] std::int64_t item() const noexcept { return item_; }

 private:
  std::int64_t item_;
};

/// The column (of a wide matrix, the row) at index() is a combination of those before it.
class BREAKEVEN_API RankDeficient : public FactorizationError {
 public:
  using FactorizationError::FactorizationError;
};

/// A decomposition was given a NaN or an infinity.
class BREAKEVEN_API NonFiniteInput : public Error {
 public:
  using Error::Error;
};

/// An eigensolver or an SVD ran out of iterations, on the host too.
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

/// A profile cannot be read or saved.
class BREAKEVEN_API ProfileError : public Error {
 public:
  using Error::Error;
};

/// The device failed or is absent. Operations finish on the host instead, unless an operand is in
/// device memory alone.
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

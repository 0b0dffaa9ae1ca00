#pragma once

#include "routines/scalar.hpp"

#include <breakeven/flags.hpp>

#include <cstddef>
#include <cstdint>

namespace breakeven {

enum class Routine : std::uint8_t {
  gemm,
  symm,
  hemm,
  syrk,
  herk,
  syr2k,
  her2k,
  trmm,
  trsm,
  gram,  ///< One triangle of c = op(a) diag(b) op(a)ᴴ.
  gemv,  ///< c = alpha op(a) b + beta c, where a is m x n, and b and c are contiguous vectors.
  gemm_batch,   ///< Many gemms of one shape: see batch.hpp.
  solve_batch,  ///< Many of solve_lu, likewise.
  gesv,
  getrf,
  getrs,
  getri,
  posv,
  potrf,
  potrs,
  potri,
  trtrs,
  solve_lu,        ///< c = op(a)⁻¹ b, with a and b unchanged.
  solve_cholesky,  ///< c = a⁻¹ b, likewise.
  geqrf,
  orgqr,
  ormqr,
  qr,  ///< a = b c, with a unchanged: b has orthonormal columns and c is upper triangular.
  gels,
  gelsd,
  // Each is followed by its form without vectors, which has a cost of its own.
  syev,
  syev_values,
  syevd,
  syevd_values,
  syevr,
  syevr_values,
  sygvd,
  sygvd_values,
  gesdd,
  gesdd_values,
  gesvd,
  gesvd_values,
};

inline constexpr std::size_t routine_count = static_cast<std::size_t>(Routine::gesvd_values) + 1;

/// Where a column-major matrix is, on the host or on a device.
struct Storage {
  std::byte* data = nullptr;
  Index ld = 1;
  bool pinned = false;
  /// For a host matrix, its copy in device memory, which the device then reads and writes instead.
  std::byte* twin = nullptr;
  Index twin_ld = 1;
  /// The resident matrix that this is part of, if any. Layers below src/residency pass it on.
  detail::Residence* residence = nullptr;

  [[nodiscard]] Storage on_device() const { return {twin, twin_ld}; }

  /// The same matrix, to be copied through the staging slots even if it is pinned.
  [[nodiscard]] Storage staged() const { return {data, ld, false, twin, twin_ld}; }

  /// The matrix that starts at element (row, col).
  [[nodiscard]] Storage at(Index row, Index col, ScalarType scalar) const {
    Storage part = *this;
    part.data += (row + col * ld) * element_bytes(scalar);
    part.twin += twin == nullptr ? 0 : (row + col * twin_ld) * element_bytes(scalar);
    return part;
  }

  /// The same, where (row, col) counts in op(matrix).
  [[nodiscard]] Storage at(Index row, Index col, ScalarType scalar, Transpose op) const {
    return op == Transpose::none ? at(row, col, scalar) : at(col, row, scalar);
  }

  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data);
  }
};

template <class T>
Storage storage_of(const T* data, Index ld) {
  return {reinterpret_cast<std::byte*>(const_cast<T*>(data)), ld};
}

/// LAPACK's row interchanges, counted from one, in integers of the caller's width.
struct Pivots {
  void* data = nullptr;
  bool wide = true;

  [[nodiscard]] Index get(Index i) const {
    return wide ? static_cast<std::int64_t*>(data)[i] : static_cast<std::int32_t*>(data)[i];
  }

  void set(Index i, Index value) const {
    if (wide) {
      static_cast<std::int64_t*>(data)[i] = value;
    } else {
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
    }
  }
};

/// How much of an orthogonal factor is wanted: min(m, n) vectors, or all.
enum class Vectors : std::uint8_t { none, thin, full };

/// Which eigenvalues syevr finds.
struct Spectrum {
  enum class Kind : char { all = 'A', indices = 'I', interval = 'V' };

  Kind kind = Kind::all;
  Index first = 0;  ///< Counted from zero, as is `end`.
  Index end = 0;
  double above = 0;
  double up_to = 0;
};

/// One BLAS or LAPACK call in column-major terms. Every layer speaks this: the API and the
/// drop-in build it, the policy prices it, and the host and the device both run it.
///
/// Sizes and operands have BLAS's names. A solver's order is `n` and its right-hand sides `k`.
/// Eigenvectors go to c, which for a library's syev, syevd and sygvd must be a; for syevr, `k` is
/// the most that there may be. An SVD's U goes to b and its Vᴴ to c, and either may be a.
struct Call {
  Routine routine = Routine::gemm;
  ScalarType scalar = ScalarType::d;
  From from = From::left;
  Triangle triangle = Triangle::lower;
  Transpose trans_a = Transpose::none;
  Transpose trans_b = Transpose::none;
  Diagonal diagonal = Diagonal::stored;
  Index m = 0;
  Index n = 0;
  Index k = 0;
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  Storage a{};
  Storage b{};
  Storage c{};
  Pivots pivots{};

  std::byte* tau = nullptr;     ///< The scalar of each reflector.
  std::byte* values = nullptr;  ///< Eigenvalues or singular values, which are real.
  Index* count = nullptr;       ///< Gets gelsd's rank, or the number of syevr's eigenvalues.
  Vectors left = Vectors::thin;
  Vectors right = Vectors::thin;
  Spectrum spectrum{};
  Index form = 1;      ///< sygvd's `itype`.
  double cutoff = -1;  ///< gelsd's `rcond`.
  /// gels need not leave its factors in a. A library's still does.
  bool keeps_a = false;
  Index batch = 1;  ///< The items of a batch.

  [[nodiscard]] constexpr bool has_twin() const {
    return a.twin != nullptr || b.twin != nullptr || c.twin != nullptr;
  }
};

/// The operands in the order that descriptions list them.
inline constexpr std::array operand_members{&Call::a, &Call::b, &Call::c};

constexpr Triangle flipped(Triangle triangle) {
  return triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
}

constexpr From flipped(From from) { return from == From::left ? From::right : From::left; }

/// The part of a matrix that is referenced.
enum class Part : std::uint8_t { full, lower, upper };

constexpr Part part_of(Triangle triangle) {
  return triangle == Triangle::lower ? Part::lower : Part::upper;
}

/// The half-open range of indices from `begin` to `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  bool operator==(const Range&) const = default;
};

/// The rows of column `col` that belong to `part` of a matrix with `rows` rows.
constexpr Range rows_in(Part part, Index rows, Index col) {
  return {part == Part::lower ? col : 0, part == Part::upper ? col + 1 : rows};
}

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

constexpr Index round_up(Index value, Index multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace breakeven

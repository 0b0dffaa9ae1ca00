#pragma once

#include "routines/scalar.hpp"

#include <breakeven/flags.hpp>

#include <cstddef>
#include <cstdint>

// Where matrices are, and their parts.
namespace breakeven {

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
  /// The memory, and the twin's, holds the matrix's transpose: it is row-major. `ld` and at() are
  /// in terms of what is stored. See turning.hpp.
  bool turned = false;
  /// Likewise for its conjugate.
  bool conjugated = false;
  /// From one element of a stored column to the next. It is 1 wherever there is a twin, and is
  /// negative only in a BLAS caller's vector, which is copied before it is routed.
  Index step = 1;

  [[nodiscard]] constexpr bool is_plain() const { return !turned && !conjugated && step == 1; }

  [[nodiscard]] Storage on_device() const { return {twin, twin_ld}; }

  /// The same matrix, to be copied through the staging slots even if it is pinned.
  [[nodiscard]] Storage staged() const {
    Storage same = *this;
    same.pinned = false;
    return same;
  }

  /// The matrix that starts at element (row, col).
  [[nodiscard]] Storage at(Index row, Index col, ScalarType scalar) const {
    Storage part = *this;
    part.data += (row * step + col * ld) * element_bytes(scalar);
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

constexpr Triangle flipped(Triangle triangle) {
  return triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
}

constexpr From flipped(From from) { return from == From::left ? From::right : From::left; }

/// The part of a matrix that is referenced.
enum class Part : std::uint8_t { full, lower, upper };

constexpr Part part_of(Triangle triangle) {
  return triangle == Triangle::lower ? Part::lower : Part::upper;
}

/// The same part of the transpose.
constexpr Part flipped(Part part) {
  return part == Part::full ? part : part == Part::lower ? Part::upper : Part::lower;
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

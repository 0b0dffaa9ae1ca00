#pragma once

#include <breakeven/errors.hpp>

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

namespace breakeven {

/// The type of sizes, strides, indices and pivots.
using Index = std::int64_t;

/// The element types that the library computes with.
template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The real type of a Scalar: float for float and std::complex<float>, and double for the other
/// two.
template <class T>
using Real = decltype(std::abs(std::declval<T>()));

/// Whether a matrix is stored column by column or row by row.
enum class Order : std::uint8_t { col_major, row_major };

/// The kind of memory that a view points at.
enum class MemorySpace : std::uint8_t {
  host,    ///< Ordinary, pageable memory.
  pinned,  ///< Page-locked host memory, which the device copies without staging.
  device,  ///< Memory on a device that the Context uses.
};

namespace detail {
class Residence;
struct Operand;
}  // namespace detail

template <class T>
class Resident;

/// A view of a matrix in memory that someone else owns, and that must stay valid while the view is
/// used. It is cheap to copy, and `T` is const for a read-only view. The functions that return
/// another view never copy or change elements. Its sizes and strides are checked by the operation
/// that takes it, not when it is made.
template <class T>
requires Scalar<std::remove_const_t<T>>
class MatrixView {
 public:
  /// Makes a 0 x 0 view.
  MatrixView() = default;

  /// `ld` is the distance, in elements, from one column to the next (one row, if row-major), and
  /// must be at least the length of one. `conjugated` is ignored for a real type.
  MatrixView(T* data, Index rows, Index cols, Index ld, Order order,
             MemorySpace space = MemorySpace::host, bool conjugated = false)
      : data_(data),
        rows_(rows),
        cols_(cols),
        ld_(ld),
        order_(order),
        space_(space),
        conjugated_(conjugated && !std::is_floating_point_v<T>) {}

  /// Converts a writable view to a read-only one.
  template <class U>
  requires std::same_as<const U, T> MatrixView(const MatrixView<U>& other)
      : MatrixView(other.data_, other.rows(), other.cols(), other.ld(), other.order(),
                   other.space(), other.is_conjugated()) {
    step_ = other.step_;
    residence_ = other.residence_;
    has_stream_ = other.has_stream_;
    stream_ = other.stream_;
  }

  /// Returns the address of the first element. Throws InvalidArgument for a view of a Resident,
  /// whose host memory may be stale.
  [[nodiscard]] T* data() const {
    if (residence_ != nullptr) {
      throw InvalidArgument(
          "the elements of a resident matrix are reached through read() or write()");
    }
    return data_;
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index ld() const { return ld_; }
  /// Returns the distance, in elements, between neighbours in a column (in a row, if row-major).
  [[nodiscard]] Index step() const { return step_; }
  [[nodiscard]] Order order() const { return order_; }
  [[nodiscard]] MemorySpace space() const { return space_; }
  [[nodiscard]] bool is_conjugated() const { return conjugated_; }

  /// Returns an element as it is stored, even if the view is conjugated. The view must be of host
  /// memory, and the indices are not checked. Throws as data() does.
  [[nodiscard]] T& operator()(Index row, Index col) const { return data()[offset(row, col)]; }

  /// Returns a view of the transpose, which has the other order.
  [[nodiscard]] MatrixView transposed() const {
    MatrixView view = *this;
    std::swap(view.rows_, view.cols_);
    view.order_ = order_ == Order::col_major ? Order::row_major : Order::col_major;
    return view;
  }

  /// Returns a view that operations read as the complex conjugate, and so refuse as an output. For
  /// a real type it is the same view.
  [[nodiscard]] MatrixView conjugated() const {
    MatrixView view = *this;
    view.conjugated_ = !conjugated_ && !std::is_floating_point_v<T>;
    return view;
  }

  /// Returns a view of the conjugate transpose.
  [[nodiscard]] MatrixView adjoint() const { return transposed().conjugated(); }

  /// Returns a view with the same start, sizes and `ld`, whose neighbours in a column (in a row, if
  /// row-major) are `step` elements apart, as in NumPy's `a[::2]`. Operations take it only if it is
  /// host memory that is not resident, `step` is positive, and each column (row) ends before the
  /// next begins.
  [[nodiscard]] MatrixView stepping(Index step) const {
    MatrixView view = *this;
    view.step_ = step;
    return view;
  }

  /// Returns the same view, declared to be in `space`. It does not move or pin the memory, and has
  /// no effect on a view of a Resident.
  [[nodiscard]] MatrixView in(MemorySpace space) const {
    MatrixView view = *this;
    view.space_ = residence_ == nullptr ? space : space_;
    return view;
  }

  /// Returns the same view, which an operation will use only after the work that is queued on
  /// `stream`, a cudaStream_t, at the time of that call. The operation throws InvalidArgument if no
  /// device is in use.
  [[nodiscard]] MatrixView after(void* stream) const {
    MatrixView view = *this;
    view.has_stream_ = true;
    view.stream_ = stream;
    return view;
  }

  /// Returns the `rows` x `cols` block whose first element is (`row`, `col`), counted from zero.
  /// Throws InvalidArgument unless the block lies inside the matrix.
  [[nodiscard]] MatrixView block(Index row, Index col, Index rows, Index cols) const {
    if (std::min({row, col, rows, cols}) < 0 || rows > rows_ - row || cols > cols_ - col) {
      using std::to_string;
      throw InvalidArgument("block: " + to_string(rows) + "x" + to_string(cols) + " at (" +
                            to_string(row) + ", " + to_string(col) + ") is outside a " +
                            to_string(rows_) + "x" + to_string(cols_) + " matrix");
    }
    MatrixView view = *this;
    view.data_ += data_ == nullptr || rows == 0 || cols == 0 ? 0 : offset(row, col);
    view.rows_ = rows;
    view.cols_ = cols;
    return view;
  }

 private:
  template <class U>
  requires Scalar<std::remove_const_t<U>>
  friend class MatrixView;
  friend class Resident<T>;
  friend struct detail::Operand;

  [[nodiscard]] Index offset(Index row, Index col) const {
    return order_ == Order::col_major ? row * step_ + col * ld_ : col * step_ + row * ld_;
  }

  T* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index ld_ = 1;
  Index step_ = 1;
  Order order_ = Order::col_major;
  MemorySpace space_ = MemorySpace::host;
  bool conjugated_ = false;
  /// No optional, which would take a view past 64 bytes: GCC warns where a loop copies more.
  bool has_stream_ = false;
  void* stream_ = nullptr;
  detail::Residence* residence_ = nullptr;
};

/// A read-only view parameter. It takes a writable view too, and leaves `T` to be deduced from the
/// operation's output.
template <class T>
using InputView = std::type_identity_t<MatrixView<const T>>;

/// These return a view of a column-major matrix in host memory, whose columns start `ld` elements
/// apart. Without `ld`, there are no gaps between the columns.
template <class T>
[[nodiscard]] MatrixView<T> col_major(T* data, Index rows, Index cols, Index ld) {
  return {data, rows, cols, ld, Order::col_major};
}

template <class T>
[[nodiscard]] MatrixView<T> col_major(T* data, Index rows, Index cols) {
  return col_major(data, rows, cols, std::max<Index>(rows, 1));
}

/// These return a view of a row-major matrix in host memory, whose rows start `ld` elements apart.
/// Without `ld`, there are no gaps between the rows.
template <class T>
[[nodiscard]] MatrixView<T> row_major(T* data, Index rows, Index cols, Index ld) {
  return {data, rows, cols, ld, Order::row_major};
}

template <class T>
[[nodiscard]] MatrixView<T> row_major(T* data, Index rows, Index cols) {
  return row_major(data, rows, cols, std::max<Index>(cols, 1));
}

}  // namespace breakeven

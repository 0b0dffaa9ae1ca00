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

using Index = std::int64_t;

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// float for float and std::complex<float>; double for the other two.
template <class T>
using Real = decltype(std::abs(std::declval<T>()));

enum class Order : std::uint8_t { col_major, row_major };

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

/// A matrix in memory that someone else owns. Cheap to copy; `T` is const for a read-only view.
template <class T>
requires Scalar<std::remove_const_t<T>>
class MatrixView {
 public:
  MatrixView() = default;

  /// `ld` is the distance, in elements, from one column to the next (one row, if row-major).
  MatrixView(T* data, Index rows, Index cols, Index ld, Order order,
             MemorySpace space = MemorySpace::host, bool conjugated = false)
      : data_(data),
        rows_(rows),
        cols_(cols),
        ld_(ld),
        order_(order),
        space_(space),
        conjugated_(conjugated && !std::is_floating_point_v<T>) {}

  template <class U>
  requires std::same_as<const U, T> MatrixView(const MatrixView<U>& other)
      : MatrixView(other.data_, other.rows(), other.cols(), other.ld(), other.order(),
                   other.space(), other.is_conjugated()) {
    step_ = other.step_;
    residence_ = other.residence_;
    has_stream_ = other.has_stream_;
    stream_ = other.stream_;
  }

  /// A view of a Resident throws InvalidArgument here and from operator(), since its memory may be
  /// stale.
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
  /// The distance, in elements, between neighbours in a column (in a row, if row-major).
  [[nodiscard]] Index step() const { return step_; }
  [[nodiscard]] Order order() const { return order_; }
  [[nodiscard]] MemorySpace space() const { return space_; }
  [[nodiscard]] bool is_conjugated() const { return conjugated_; }

  /// The element as stored, which is never conjugated. The indices are not checked.
  [[nodiscard]] T& operator()(Index row, Index col) const { return data()[offset(row, col)]; }

  [[nodiscard]] MatrixView transposed() const {
    MatrixView view = *this;
    std::swap(view.rows_, view.cols_);
    view.order_ = order_ == Order::col_major ? Order::row_major : Order::col_major;
    return view;
  }

  [[nodiscard]] MatrixView conjugated() const {
    MatrixView view = *this;
    view.conjugated_ = !conjugated_ && !std::is_floating_point_v<T>;
    return view;
  }

  [[nodiscard]] MatrixView adjoint() const { return transposed().conjugated(); }

  /// The same start, sizes and `ld`, with this step(): as NumPy's `a[::2]`, or one part of complex
  /// numbers. It must be host memory, and `ld` must pass the end of a column (of a row).
  [[nodiscard]] MatrixView stepping(Index step) const {
    MatrixView view = *this;
    view.step_ = step;
    return view;
  }

  /// The same matrix, declared to live in `space`.
  [[nodiscard]] MatrixView in(MemorySpace space) const {
    MatrixView view = *this;
    view.space_ = residence_ == nullptr ? space : space_;
    return view;
  }

  /// The same matrix, which a call will use only after what is then queued on `stream`, a
  /// cudaStream_t.
  [[nodiscard]] MatrixView after(void* stream) const {
    MatrixView view = *this;
    view.has_stream_ = true;
    view.stream_ = stream;
    return view;
  }

  /// The `rows` x `cols` block whose first element is (`row`, `col`).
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

/// A read-only parameter. It takes either kind of view and leaves `T` to the output to decide.
template <class T>
using InputView = std::type_identity_t<MatrixView<const T>>;

template <class T>
[[nodiscard]] MatrixView<T> col_major(T* data, Index rows, Index cols, Index ld) {
  return {data, rows, cols, ld, Order::col_major};
}

template <class T>
[[nodiscard]] MatrixView<T> col_major(T* data, Index rows, Index cols) {
  return col_major(data, rows, cols, std::max<Index>(rows, 1));
}

template <class T>
[[nodiscard]] MatrixView<T> row_major(T* data, Index rows, Index cols, Index ld) {
  return {data, rows, cols, ld, Order::row_major};
}

template <class T>
[[nodiscard]] MatrixView<T> row_major(T* data, Index rows, Index cols) {
  return row_major(data, rows, cols, std::max<Index>(cols, 1));
}

}  // namespace breakeven

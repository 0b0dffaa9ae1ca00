#pragma once

#include <breakeven/detail/adapter.hpp>
#include <breakeven/flags.hpp>
#include <breakeven/resident.hpp>

#include <Eigen/Core>

#include <optional>
#include <type_traits>

namespace breakeven {
namespace detail {

template <class E>
concept EigenMatrix =
    std::is_base_of_v<Eigen::MatrixBase<std::remove_cvref_t<E>>, std::remove_cvref_t<E>> ||
    requires(E e) {  // Ref and some blocks derive from the base of another type.
  requires std::is_base_of_v<Eigen::MatrixBase<std::remove_cvref_t<decltype(e.derived())>>,
                             std::remove_cvref_t<E>>;
};

template <class B>
inline constexpr bool is_vector = false;

template <EigenMatrix B>
inline constexpr bool is_vector<B> = B::ColsAtCompileTime == 1;

template <class B>
struct ElementsOf {
  using Type = ScalarOf<B>;
};

template <class B, unsigned Part>
struct ElementsOf<Eigen::SelfAdjointView<B, Part>> {
  using Type = typename B::Scalar;
};

/// A vector if the right-hand operand is one.
template <class B>
using ResultFor = Eigen::Matrix<typename ElementsOf<B>::Type, Eigen::Dynamic,
                                is_vector<B> ? 1 : int{Eigen::Dynamic}>;

template <unsigned Part>
inline constexpr Triangle triangle_of = (Part & Eigen::Upper) != 0 ? Triangle::upper
                                                                   : Triangle::lower;

template <class E>
inline constexpr bool has_storage = (std::remove_cvref_t<E>::Flags & Eigen::DirectAccessBit) != 0;

/// Empty if a stride is negative, or neither its rows nor its columns follow one another.
template <class E>
auto stored_view(E& e) -> std::optional<MatrixView<std::remove_pointer_t<decltype(e.data())>>> {
  const Index rows = e.rows();
  const Index cols = e.cols();
  if ((rows <= 1 || e.rowStride() == 1) && (cols <= 1 || e.colStride() >= rows)) {
    return col_major(e.data(), rows, cols, std::max<Index>(cols <= 1 ? rows : e.colStride(), 1));
  }
  if ((cols <= 1 || e.colStride() == 1) && (rows <= 1 || e.rowStride() >= cols)) {
    return row_major(e.data(), rows, cols, std::max<Index>(rows <= 1 ? cols : e.rowStride(), 1));
  }
  const Index down = e.rowStride();
  const Index across = e.colStride();
  if (down > 1 && across > (rows - 1) * down) {
    return col_major(e.data(), rows, cols, across).stepping(down);
  }
  if (across > 1 && down > (cols - 1) * across) {
    return row_major(e.data(), rows, cols, down).stepping(across);
  }
  return std::nullopt;
}

/// An expression as an input: in place where possible, and otherwise evaluated once.
template <Scalar T>
class Borrowed {
 public:
  template <class E>
  explicit Borrowed(const E& e) : view_(borrow(e)) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() = default;

  [[nodiscard]] MatrixView<const T> view() const { return view_; }

 private:
  template <class E>
  MatrixView<const T> borrow(const E& e) {
    static_assert(std::is_same_v<typename E::Scalar, T>,
                  "all operands must have the same scalar type");
    if constexpr (has_storage<E>) {
      if (const auto view = stored_view(e)) {
        return *view;
      }
    }
    evaluated_ = e;
    return col_major(evaluated_.data(), evaluated_.rows(), evaluated_.cols());
  }

  template <class E>
  MatrixView<const T> borrow(const Eigen::Transpose<E>& e) {
    return borrow(e.nestedExpression()).transposed();
  }

  template <class E>
  MatrixView<const T> borrow(
      const Eigen::CwiseUnaryOp<Eigen::internal::scalar_conjugate_op<T>, E>& e) {
    return borrow(e.nestedExpression()).conjugated();
  }

  Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic> evaluated_;
  MatrixView<const T> view_;
};

template <class T>
struct EigenMatrixOf {
  using Type = Eigen::MatrixX<T>;
};

}  // namespace detail

/// Returns a view of the memory of a Matrix, Map, Ref, block or transpose, which is writable if
/// that is. It copies nothing, so it is valid only until the matrix is resized or destroyed. Throws
/// InvalidArgument unless the matrix is stored one whole column after another, or one whole row
/// after another, with positive strides.
template <detail::EigenMatrix E>
requires detail::has_storage<E>
[[nodiscard]] auto view(E&& matrix) {
  const auto found = detail::stored_view(matrix);
  if (!found) {
    throw InvalidArgument("view: the matrix has strides " + std::to_string(matrix.rowStride()) +
                          " and " + std::to_string(matrix.colStride()) +
                          ", but its rows or its columns must follow one another");
  }
  return *found;
}

namespace detail {

template <EigenMatrix E>
struct AdapterFor<E> {
  using Value = typename E::Scalar;

  static Borrowed<Value> input(const E& e) { return Borrowed<Value>(e); }

  template <class Same>
  static auto output(Same& e) {
    return view(e);
  }

  static auto result_like(const E& e) {
    ResultFor<E> result;
    result.resize(e.rows(), e.cols());
    return result;
  }
};

/// What holds an input for the length of a call.
template <Matrix A>
auto input(const A& a) {
  return Adapter<A>::input(a);
}

template <Matrix A>
auto output(A& a) {
  return Adapter<A>::output(a);
}

}  // namespace detail

/// Returns a copy of a view or a resident matrix, which it downloads if need be.
template <class T>
[[nodiscard]] Eigen::MatrixX<std::remove_const_t<T>> to_eigen(MatrixView<T> source) {
  Eigen::MatrixX<std::remove_const_t<T>> result(source.rows(), source.cols());
  detail::copy(nullptr, source, view(result));
  return result;
}

}  // namespace breakeven

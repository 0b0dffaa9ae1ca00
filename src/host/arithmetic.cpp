#include "host/arithmetic.hpp"

#include <algorithm>

namespace breakeven::host {

Storage HostArithmetic::matrix(Index rows, Index cols) {
  return {memory_.emplace_back(rows * cols, 1, scalar_).storage().data, rows};
}

Storage HostArithmetic::column_of(const Numbers& numbers) {
  const Storage column = matrix(std::ssize(numbers), 1);
  with_scalar(scalar_, [&]<class T>(T /*type*/) {
    std::ranges::transform(numbers, column.as<T>(), narrow<T>);
  });
  return column;
}

Storage HostArithmetic::identity_and_more(Index order, Index count) {
  const Storage squares = matrix(order, count * order);
  set_identity(squares, order, order, scalar_);
  return squares;
}

void HostArithmetic::copy(Storage from, Storage to, Index rows, Index cols, Transpose op) {
  host::copy(from, to,
             {rows, cols, scalar_, Part::full, op != Transpose::none, op == Transpose::adjoint},
             executor_.threads());
}

void HostArithmetic::run(Call call) {
  call.scalar = scalar_;
  executor_.run(call);
}

Arithmetic::Numbers HostArithmetic::read(Storage column, Index count) {
  return with_scalar(scalar_, [&]<class T>(T /*type*/) {
    return Numbers(column.as<T>(), column.as<T>() + count);
  });
}

}  // namespace breakeven::host

#include "dispatch/operands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace breakeven::dispatch {
namespace {

bool is_row_major(const Operand& operand) { return operand.order == Order::row_major; }

/// The memory of a view that is not empty: `count` runs of `length` bytes, `pitch` apart.
struct Runs {
  explicit Runs(const Operand& operand)
      : first(reinterpret_cast<std::intptr_t>(operand.data)),
        count(is_row_major(operand) ? operand.rows : operand.cols),
        length((is_row_major(operand) ? operand.cols : operand.rows) *
               element_bytes(operand.scalar)),
        pitch(count == 1 ? length : operand.ld * element_bytes(operand.scalar)) {}

  [[nodiscard]] Index end() const { return first + (count - 1) * pitch + length; }

  Index first;
  Index count;
  Index length;
  Index pitch;
};

bool is_empty(const Operand& operand) { return operand.rows == 0 || operand.cols == 0; }

// Exact, so that neighbouring blocks of one matrix, whose columns interleave, are accepted.
bool overlap(Runs a, Runs b) {
  if (a.end() <= b.first || b.end() <= a.first) {
    return false;
  }
  if (a.count > b.count) {
    std::swap(a, b);
  }
  for (Index i = 0; i < a.count; ++i) {
    const Index begin = a.first + i * a.pitch - b.first;
    const Index next = begin < b.length ? 0 : (begin - b.length) / b.pitch + 1;
    if (next < b.count && next * b.pitch < begin + a.length) {
      return true;
    }
  }
  return false;
}

template <class... Values>
[[noreturn]] void refuse(std::string_view operation, fmt::format_string<Values...> format,
                         Values&&... values) {
  throw InvalidArgument(
      fmt::format("{}: {}", operation, fmt::format(format, std::forward<Values>(values)...)));
}

}  // namespace

Operand transposed(Operand operand) {
  std::swap(operand.rows, operand.cols);
  operand.order = is_row_major(operand) ? Order::col_major : Order::row_major;
  return operand;
}

Operand conjugated(Operand operand) {
  operand.conjugated = !operand.conjugated && is_complex(operand.scalar);
  return operand;
}

bool read_in_place(Operand& a, Triangle& triangle, bool hermitian) {
  if (hermitian && a.order == Order::row_major) {
    a = conjugated(transposed(a));
    triangle = flipped(triangle);
  }
  return std::exchange(a.conjugated, false);
}

std::string shape(const Operand& operand) {
  return fmt::format("{}x{}", operand.rows, operand.cols);
}

void check_extent(std::string_view operation, const Argument& argument) {
  const auto& [name, operand, written] = argument;
  const Index length = is_row_major(operand) ? operand.cols : operand.rows;
  const Index count = is_row_major(operand) ? operand.rows : operand.cols;
  if (length < 0 || count < 0) {
    refuse(operation, "{} is {}, and a size cannot be negative", name, shape(operand));
  }
  if (operand.ld < length) {
    refuse(operation, "{} is {} and {}, but its leading dimension is only {}", name, shape(operand),
           is_row_major(operand) ? "row-major" : "column-major", operand.ld);
  }
  // No 64-bit processor addresses more than 2⁵⁷ bytes.
  const Index most = (Index{1} << 57) / element_bytes(operand.scalar);
  Index elements = 0;
  if (__builtin_mul_overflow(count, operand.ld, &elements) ||
      std::max({elements, count, operand.ld}) > most) {
    refuse(operation, "{} is {} with leading dimension {}, which overflows the address space", name,
           shape(operand), operand.ld);
  }
  if (operand.data == nullptr && !is_empty(operand)) {
    refuse(operation, "{} is {} but its pointer is null", name, shape(operand));
  }
  if (written && operand.conjugated) {
    refuse(operation, "{} is written, so it cannot be a conjugated view", name);
  }
}

void check_arguments(std::string_view operation, std::initializer_list<Argument> arguments) {
  for (const Argument& argument : arguments) {
    check_extent(operation, argument);
    if (argument.operand.space == MemorySpace::device) {
      refuse(operation, "{} is in device memory, and operands must be on the host", argument.name);
    }
  }
  for (const Argument& output : arguments) {
    for (const Argument& other : arguments) {
      if (output.written && &other != &output && !is_empty(output.operand) &&
          !is_empty(other.operand) && overlap(Runs(output.operand), Runs(other.operand))) {
        refuse(operation, "the output {} ({} at {}) overlaps {} ({} at {})", output.name,
               shape(output.operand), output.operand.data, other.name, shape(other.operand),
               other.operand.data);
      }
    }
  }
}

void check_shapes(bool matches, std::string_view operation, const Argument& first,
                  const Argument& second) {
  if (!matches) {
    refuse(operation, "{} is {} but {} is {}", first.name, shape(first.operand), second.name,
           shape(second.operand));
  }
}

void check_same_shape(std::string_view operation, const Argument& first, const Argument& second) {
  const Operand& a = first.operand;
  const Operand& b = second.operand;
  check_shapes(a.rows == b.rows && a.cols == b.cols, operation, first, second);
}

void check_square(std::string_view operation, const Argument& argument) {
  if (argument.operand.rows != argument.operand.cols) {
    refuse(operation, "{} is {} but must be square", argument.name, shape(argument.operand));
  }
}

Decision decision_or_throw(std::string_view operation, const Call& call, Result result) {
  const Description& routine = describe(call.routine);
  const Index index = result.info - 1;
  if (result.info > 0 && routine.factor == Factor::cholesky && routine.does(factors)) {
    throw NotPositiveDefinite(
        fmt::format("{}: the matrix is not positive definite: it fails at index {}", operation,
                    index),
        index);
  }
  if (result.info > 0) {
    throw SingularMatrix(
        fmt::format("{}: the matrix is singular: the pivot at index {} is zero", operation, index),
        index);
  }
  if (result.info < 0) {
    refuse(operation, "the LAPACK library refused its argument {}", -result.info);
  }
  return std::move(result.decision);
}

Storage storage_of(const Operand& operand) {
  return {static_cast<std::byte*>(operand.data), std::max<Index>(operand.ld, 1),
          operand.space == MemorySpace::pinned};
}

void copy(const Operand& from, const Operand& to, Part part, int threads) {
  if (is_row_major(to)) {
    const Part mirrored = part == Part::lower   ? Part::upper
                          : part == Part::upper ? Part::lower
                                                : part;
    return copy(transposed(from), transposed(to), mirrored, threads);
  }
  if (!is_empty(to)) {
    host::copy(
        storage_of(from), storage_of(to),
        {to.rows, to.cols, to.scalar, part, is_row_major(from), from.conjugated != to.conjugated},
        threads);
  }
}

Operand view_of(const host::Matrix& matrix, Operand like) {
  like.data = matrix.storage().data;
  like.ld = matrix.storage().ld;
  like.order = Order::col_major;
  like.space = MemorySpace::host;
  like.conjugated = false;
  return like;
}

ColumnMajor::ColumnMajor(const Operand& operand, int threads, Forms forms, Part part)
    : operand_(operand), threads_(threads), part_(part), storage_(storage_of(operand)) {
  if (!is_row_major(operand) && !operand.conjugated) {
    return;
  }
  // A real matrix's adjoint is its transpose.
  const bool transposes = forms.transpose || (forms.adjoint && !is_complex(operand.scalar));
  if (is_row_major(operand) && (operand.conjugated ? forms.adjoint : transposes)) {
    op_ = operand.conjugated ? Transpose::adjoint : Transpose::transpose;
    return;
  }
  copy_ = host::Matrix(operand.rows, operand.cols, operand.scalar);
  storage_ = copy_.storage();
  copy(operand, view_of(copy_, operand), part, threads);
}

void ColumnMajor::write_back() const {
  if (copy_.storage().data != nullptr) {
    copy(view_of(copy_, operand_), operand_, part_, threads_);
  }
}

}  // namespace breakeven::dispatch

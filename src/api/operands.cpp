#include "api/operands.hpp"

#include "basics/formatted.hpp"
#include "routines/overlap.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace breakeven::api {
namespace {

bool is_row_major(const Operand& operand) { return operand.order == Order::row_major; }

/// The gaps of a strided view count as its own.
Runs runs_of(const Operand& operand) {
  const Operand stored = is_row_major(operand) ? transposed(operand) : operand;
  return {stored.data, (stored.rows - 1) * stored.step + 1, stored.cols, stored.ld, stored.scalar};
}

template <class... Values>
[[noreturn]] void refuse(std::string_view operation, fmt::format_string<Values...> format,
                         Values&&... values) {
  throw InvalidArgument(
      formatted("{}: {}", operation, formatted(format, std::forward<Values>(values)...)));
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

Operand as_columns(Operand b, bool conjugate) {
  if (b.order == Order::row_major && b.cols == 1 && b.ld == 1) {
    b.order = Order::col_major;
    b.ld = b.rows;
  }
  return conjugate ? conjugated(b) : b;
}

double bytes_in(const Operand& operand) {
  return Access{operand.rows, operand.cols}.elements() *
         static_cast<double>(element_bytes(operand.scalar));
}

std::string shape(const Operand& operand) { return formatted("{}x{}", operand.rows, operand.cols); }

void check_extent(std::string_view operation, const NamedOperand& argument) {
  const auto& [name, operand, written, read] = argument;
  const Index length = is_row_major(operand) ? operand.cols : operand.rows;
  const Index count = is_row_major(operand) ? operand.rows : operand.cols;
  if (length < 0 || count < 0) {
    refuse(operation, "{} is {}, and a size cannot be negative", name, shape(operand));
  }
  if (operand.ld < length) {
    refuse(operation, "{} is {} and {}, but its leading dimension is only {}", name, shape(operand),
           is_row_major(operand) ? "row-major" : "column-major", operand.ld);
  }
  if (operand.step < 1 || (operand.step > 1 && (operand.ld - 1) / operand.step < length - 1)) {
    refuse(operation,
           "{} is {} with leading dimension {}, so its step must be from 1 to {}, not {}", name,
           shape(operand), operand.ld, (operand.ld - 1) / (length - 1), operand.step);
  }
  if (operand.step > 1 && (operand.space == MemorySpace::device || operand.residence != nullptr)) {
    refuse(operation, "{} has a step of {}, which only plain host memory may", name, operand.step);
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

bool overlap(const Operand& a, const Operand& b) {
  return !is_empty(a) && !is_empty(b) && breakeven::overlap(runs_of(a), runs_of(b));
}

void check_on_host(std::string_view operation, const NamedOperand& argument) {
  const Operand& operand = argument.operand;
  if (operand.space == MemorySpace::device || operand.residence != nullptr || operand.stream) {
    refuse(operation, "{} {}, and must be plain host memory", argument.name,
           operand.residence != nullptr ? "is resident"
           : operand.stream             ? "names a stream"
                                        : "is in device memory");
  }
}

void check_contiguous(std::string_view operation, const NamedOperand& argument) {
  if (argument.operand.step != 1) {
    refuse(operation, "{} has a step of {}, and must have none", argument.name,
           argument.operand.step);
  }
}

void check_arguments(std::string_view operation, std::span<const NamedOperand> arguments) {
  for (const NamedOperand& argument : arguments) {
    check_extent(operation, argument);
  }
  for (const NamedOperand& output : arguments) {
    for (const NamedOperand& other : arguments) {
      if (output.written && &other != &output && overlap(output.operand, other.operand)) {
        refuse(operation, "the output {} ({} at {}) overlaps {} ({} at {})", output.name,
               shape(output.operand), output.operand.data, other.name, shape(other.operand),
               other.operand.data);
      }
    }
  }
}

void check_shapes(bool matches, std::string_view operation, const NamedOperand& first,
                  const NamedOperand& second) {
  if (!matches) {
    refuse(operation, "{} is {} but {} is {}", first.name, shape(first.operand), second.name,
           shape(second.operand));
  }
}

void check_same_shape(std::string_view operation, const NamedOperand& first,
                      const NamedOperand& second) {
  const Operand& a = first.operand;
  const Operand& b = second.operand;
  check_shapes(a.rows == b.rows && a.cols == b.cols, operation, first, second);
}

void check_square(std::string_view operation, const NamedOperand& argument) {
  if (argument.operand.rows != argument.operand.cols) {
    refuse(operation, "{} is {} but must be square", argument.name, shape(argument.operand));
  }
}

Decision decision_or_throw(std::string_view operation, const Call& call, engine::Outcome result) {
  const RoutineSpec& routine = spec_of(call);
  const Index index = result.info - 1;
  if (result.info > 0 && routine.has(Trait::cholesky) && routine.has(Trait::factors)) {
    throw NotPositiveDefinite(
        formatted("{}: the matrix is not positive definite: it fails at index {}", operation,
                  index),
        index);
  }
  if (result.info > 0) {
    throw SingularMatrix(
        formatted("{}: the matrix is singular: the pivot at index {} is zero", operation, index),
        index);
  }
  if (result.info < 0) {
    refuse(operation, "the LAPACK library refused its argument {}", -result.info);
  }
  return std::move(result.decision);
}

Storage storage_of(const Operand& operand) {
  return {.data = static_cast<std::byte*>(operand.data),
          .ld = std::max<Index>(operand.ld, 1),
          .pinned = operand.space == MemorySpace::pinned,
          .residence = operand.residence,
          .step = operand.step};
}

HostAccess::HostAccess(const Operand& operand, bool writes, bool replaces)
    : residence_(operand.residence) {
  if (residence_ != nullptr) {
    hold_.emplace(*residence_, writes);
    if (!replaces) {
      residence_->fetch();
    }
  }
}

void HostAccess::commit() const {
  if (residence_ != nullptr) {
    residence_->host_wrote();
  }
}

void copy(const Operand& from, const Operand& to, Part part, int threads) {
  if (is_empty(to)) {
    return;
  }
  // The host's copy stays readable once fetched, and the two may be parts of one matrix.
  static_cast<void>(HostAccess(from, false));
  const detail::Residence* home = to.residence;
  const HostAccess access(
      to, true,
      home != nullptr && part == Part::full && to.rows * to.cols == home->rows() * home->cols());
  host::copy(matrix_of(from), matrix_of(to), {to.rows, to.cols, to.scalar, part}, threads);
  access.commit();
}

void mirror(const Operand& matrix, Triangle given, int threads) {
  if (is_row_major(matrix)) {
    return mirror(transposed(matrix), flipped(given), threads);
  }
  if (matrix.rows < 2) {
    return;
  }
  Operand from = matrix;
  from.data = storage_of(matrix).at(1, 0, matrix.scalar).data;
  from.rows = from.cols = matrix.rows - 1;
  Operand to = from;
  to.data = storage_of(matrix).at(0, 1, matrix.scalar).data;
  if (given == Triangle::upper) {
    std::swap(from, to);
  }
  copy(conjugated(transposed(from)), to, part_of(flipped(given)), threads);
}

Operand view_of(const host::Matrix& matrix, Operand like) {
  like.data = matrix.storage().data;
  like.ld = matrix.storage().ld;
  like.step = 1;
  like.order = Order::col_major;
  like.space = MemorySpace::host;
  like.conjugated = false;
  like.residence = nullptr;
  return like;
}

Storage matrix_of(const Operand& operand) {
  Storage storage = storage_of(operand);
  storage.turned = is_row_major(operand);
  storage.conjugated = operand.conjugated;
  return storage;
}

Taken take(const Operand& operand, Forms forms) {
  // A real matrix's adjoint is its transpose.
  const bool transposes = forms.transpose || (forms.adjoint && !is_complex(operand.scalar));
  if (is_row_major(operand) && (operand.conjugated ? forms.adjoint : transposes)) {
    return {storage_of(operand), operand.conjugated ? Transpose::adjoint : Transpose::transpose};
  }
  return {matrix_of(operand)};
}

}  // namespace breakeven::api

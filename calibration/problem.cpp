#include "calibration/problem.hpp"

#include <cmath>
#include <numeric>

namespace breakeven::calibration {
namespace {

/// In [-1, 1), from a position alone, so that threads can fill a matrix in any order.
double noise(std::uint64_t position) {
  std::uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 31U)) * 0xbf58476d1ce4e5b9U;
  return static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
}

/// Whether two matrices of the same shape and pitch agree to half their digits.
bool agree(Storage mine, Storage theirs, Index rows, Index cols, ScalarType scalar) {
  return with_scalar(scalar, [&]<class T>(T /*type*/) {
    double difference = 0;
    double size = 0;
    for (Index j = 0; j < cols; ++j) {
      for (Index e = j * mine.ld; e < j * mine.ld + rows; ++e) {
        difference += std::norm(mine.as<T>()[e] - theirs.as<T>()[e]);
        size += std::norm(theirs.as<T>()[e]);
      }
    }
    return difference <= size * epsilon(scalar);
  });
}

/// The real parts of a general matrix's eigenvalues in order, and then the imaginary parts.
std::vector<double> sorted_parts(const Call& call) {
  std::vector<double> parts(static_cast<std::size_t>(2 * call.n));
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    for (Index i = 0; i < call.n; ++i) {
      const T value = call.values.as<T>()[i];
      parts[i] = std::real(value);
      parts[call.n + i] =
          is_complex(call.scalar) ? std::imag(value) : std::real(call.extra.as<T>()[i]);
    }
  });
  std::sort(parts.begin(), parts.begin() + call.n);
  std::sort(parts.begin() + call.n, parts.end());
  return parts;
}

bool have_same_spectrum(const Call& mine, const Call& theirs) {
  const std::vector<double> found = sorted_parts(mine);
  const std::vector<double> expected = sorted_parts(theirs);
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    difference += std::norm(found[i] - expected[i]);
    size += std::norm(expected[i]);
  }
  return difference <= size * epsilon(mine.scalar);
}

/// See Fill::pivoting_items.
template <class T>
void dominate_below_diagonal(T* matrix, Index n) {
  for (Index j = 0; j < n; ++j) {
    matrix[j * n + (j + 1) % n] = narrow<T>(2.0 * static_cast<double>(n));
  }
}

/// A little more than the radius of a random matrix's eigenvalues, so that its singular values stay
/// spread but none is near zero.
double shift_from_singular(const Call& call) {
  if (spec_of(call).trials.a != Fill::shifted) {
    return 0;
  }
  const double variance = (is_complex(call.scalar) ? 2 : 1) / 3.0;
  return 1.2 * std::sqrt(variance * static_cast<double>(call.n));
}

}  // namespace

Problem::Problem(const Call& shape, int threads, Conditioning conditioning)
    : call_(shape),
      threads_(threads),
      shift_(conditioning == Conditioning::good ? shift_from_singular(shape) : 0),
      pivots_(static_cast<std::size_t>(pivot_count(shape))) {
  call_.inputs = Inputs::as_lapack;
  call_.block = 0;
  const Accesses access = accesses(call_);
  for (const Slot slot : operands) {
    if (slot == Slot::c && has(call_, Trait::vectors_replace_input)) {
      call_.c = call_.a;
    } else if (const Access& operand = access[slot]; operand.used()) {
      call_[slot] =
          memory_.emplace_back(operand.rows, operand.cols, operand.type_in(call_.scalar)).storage();
    }
  }
  for (const Slot slot : matrices) {
    if (access[slot].used() && (slot == Slot::a || call_[slot].data != call_.a.data)) {
      fill(slot);
    }
  }
  fill_pivots();
  call_.pivots = {pivots_.data()};
  call_.count = nullptr;
  call_.norm = nullptr;
  const bool takes_some = has(call_, Trait::selects_values) && access.c.used() && call_.k < call_.n;
  call_.eigen.spectrum = takes_some ? Spectrum{Spectrum::Kind::indices, 0, call_.k} : Spectrum{};
  fill_tau();
}

// No row is interchanged, and no column is fixed in its place.
void Problem::fill_pivots() {
  std::iota(pivots_.begin(), pivots_.end(), 1);
  if (has(call_, Trait::pivots_columns)) {
    std::ranges::fill(pivots_, 0);
  }
}

// Any vector makes a reflector, given the scalar that suits its length.
void Problem::fill_tau() {
  with_scalar(call_.scalar, [&]<class T>(T /*type*/) {
    const Index rows = accesses(call_).a.rows;
    for (Index j = 0; j < accesses(call_).tau.rows; ++j) {
      const T* column = call_.a.as<T>() + j * call_.a.ld;
      const double square = std::transform_reduce(column + j + 1, column + rows, 1.0, std::plus{},
                                                  [](T value) { return std::norm(value); });
      call_.tau.as<T>()[j] = narrow<T>(2 / square);
    }
  });
}

void Problem::fill(Slot slot) {
  const Access access = accesses(call_)[slot];
  const Trials& trials = spec_of(call_).trials;
  const bool is_like_b = slot == Slot::b || (access.read && trials.b == Fill::dominant);
  const Fill kind = slot == Slot::a ? trials.a : is_like_b ? trials.b : Given(Fill::random);
  const bool dominant = kind == Fill::dominant || kind == Fill::contracting;
  const double weight = kind == Fill::contracting ? 0.25 : 1;
  const bool real = kind == Fill::real;
  const Index divisor = dominant ? access.rows : kind == Fill::dominant_items ? call_.n : 1;
  const double scale = weight / static_cast<double>(divisor);
  const Storage storage = call_[slot];
  with_scalar(call_.scalar, [&]<class T>(T /*type*/) {
    host::for_each_part(access.cols, access.elements() * sizeof(T), threads_, [&](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        T* column = storage.as<T>() + j * storage.ld;
        const std::uint64_t first = (static_cast<std::uint64_t>(slot) << 60U) + 2 * j * access.rows;
        for (Index i = 0; i < access.rows; ++i) {
          const double imaginary = real ? 0 : scale * noise(first + 2 * i + 1);
          column[i] = narrow<T>({scale * noise(first + 2 * i), imaginary});
        }
        if (dominant && j < access.rows) {
          column[j] = narrow<T>(2 * weight);
        }
        if (kind == Fill::shifted && shift_ > 0 && j < access.rows) {
          column[j] += narrow<T>(shift_);
        }
        if (kind == Fill::pivoting_items) {
          dominate_below_diagonal(column, call_.n);
        }
        for (Index i = 0; kind == Fill::dominant_items && i < call_.n; ++i) {
          column[i + i * call_.n] = T{2};
        }
      }
    });
  });
}

void Problem::reset() {
  const Accesses access = accesses(call_);
  for (const Slot slot : matrices) {
    const bool is_destroyed = slot == Slot::a && has(call_, Trait::destroys_input);
    if (access[slot].read && (access[slot].written || is_destroyed)) {
      fill(slot);
    }
  }
  fill_pivots();
}

bool Problem::agrees_with(const Problem& other) const {
  const Accesses access = accesses(call_);
  const auto agrees_on = [&](Slot slot, Index rows) {
    return agree(call_[slot], other.call_[slot], rows, access[slot].cols,
                 access[slot].type_in(call_.scalar));
  };
  const Comparison comparison = spec_of(call_).trials.comparison;
  switch (comparison) {
    case Comparison::values:
      return agrees_on(Slot::values, access.values.rows);
    case Comparison::unordered_values:
      return have_same_spectrum(call_, other.call_);
    case Comparison::solution:
      return agrees_on(Slot::b, call_.n);
    case Comparison::outputs:
      break;
  }
  return std::ranges::all_of(operands, [&](Slot slot) {
    return !access[slot].written || agrees_on(slot, access[slot].rows);
  });
}

}  // namespace breakeven::calibration

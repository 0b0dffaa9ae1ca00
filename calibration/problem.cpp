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

/// Among a batch's thousand random matrices, some are too ill-conditioned for two right solutions
/// to agree. This makes one well-conditioned, and still interchanges rows at every step.
template <class T>
void dominate_below_diagonal(T* matrix, Index n) {
  for (Index j = 0; j < n; ++j) {
    matrix[j * n + (j + 1) % n] = narrow<T>(2.0 * static_cast<double>(n));
  }
}

/// A little more than the radius of a random matrix's eigenvalues, so that its singular values stay
/// spread but none is near zero.
double shift_from_singular(const Call& call) {
  const Decomposition kind = describe(call.routine).decomposition;
  if (kind != Decomposition::svd && kind != Decomposition::minimum_norm) {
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
      pivots_(static_cast<std::size_t>(pivot_count(shape))),
      tau_(reflector_count(shape), 1, shape.scalar),
      values_(value_count(shape), 1, real_type(shape.scalar)) {
  const Description& routine = describe(call_.routine);
  const Accesses access = accesses(call_);
  for (std::size_t i = 0; i < access.size(); ++i) {
    if (i == 2 && routine.takes('J') && !routine.takes('C')) {
      call_.c = call_.a;
    } else if (access[i].used()) {
      operands_[i] = host::Matrix(access[i].rows, access[i].cols, call_.scalar);
      call_.*operand_members[i] = operands_[i].storage();
      fill(i);
    }
  }
  std::iota(pivots_.begin(), pivots_.end(), 1);
  call_.pivots = {pivots_.data()};
  call_.tau = tau_.storage().data;
  call_.values = values_.storage().data;
  call_.count = nullptr;
  const bool takes_some = call_.routine == Routine::syevr && call_.k < call_.n;
  call_.spectrum = takes_some ? Spectrum{Spectrum::Kind::indices, 0, call_.k} : Spectrum{};
  fill_tau();
}

// LU gets a plain random matrix, so that it pivots, and so do the decompositions, so that their
// spectra are spread. Other square inputs get a dominant diagonal, which makes them positive
// definite, or well-conditioned factors.
bool Problem::is_dominant(std::size_t operand) const {
  const Description& routine = describe(call_.routine);
  const bool is_triangle = accesses(call_)[operand].part != Part::full;
  if (routine.pipeline == Pipeline::decomposition) {
    return operand == 1 && is_triangle;
  }
  return operand == 0 && (routine.factor == Factor::lu ? !routine.does(factors) : is_triangle);
}

// Any vector makes a reflector, given the scalar that suits its length.
void Problem::fill_tau() {
  with_scalar(call_.scalar, [&]<class T>(T /*type*/) {
    const Index rows = accesses(call_)[0].rows;
    for (Index j = 0; j < reflector_count(call_); ++j) {
      const T* column = call_.a.as<T>() + j * call_.a.ld;
      const double square = std::transform_reduce(column + j + 1, column + rows, 1.0, std::plus{},
                                                  [](T value) { return std::norm(value); });
      tau_.storage().as<T>()[j] = narrow<T>(2 / square);
    }
  });
}

void Problem::fill(std::size_t operand) {
  const Access access = accesses(call_)[operand];
  const bool dominant = is_dominant(operand);
  const bool real = operand == 1 && call_.routine == Routine::gram;
  const double scale = dominant ? 1 / static_cast<double>(access.rows) : 1;
  const Storage storage = call_.*operand_members[operand];
  with_scalar(call_.scalar, [&]<class T>(T /*type*/) {
    host::parallel_for(access.cols, access.elements() * sizeof(T), threads_, [&](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        T* column = storage.as<T>() + j * storage.ld;
        const std::uint64_t first = (operand << 60U) + 2 * j * access.rows;
        for (Index i = 0; i < access.rows; ++i) {
          const double imaginary = real ? 0 : scale * noise(first + 2 * i + 1);
          column[i] = narrow<T>({scale * noise(first + 2 * i), imaginary});
        }
        if (dominant) {
          column[j] = T{2};
        }
        if (operand == 0 && shift_ > 0 && j < access.rows) {
          column[j] += narrow<T>(shift_);
        }
        if (operand == 0 && call_.routine == Routine::solve_batch) {
          dominate_below_diagonal(column, call_.n);
        }
      }
    });
  });
}

void Problem::reset() {
  const Accesses access = accesses(call_);
  const bool destroys_a = describe(call_.routine).takes('V') || call_.routine == Routine::gels;
  for (std::size_t i = 0; i < access.size(); ++i) {
    if (access[i].read && (access[i].written || (i == 0 && destroys_a))) {
      fill(i);
    }
  }
}

// Eigenvectors, singular vectors and the basis of a residual are each side's own choice.
bool Problem::agrees_with(const Problem& other) const {
  const Description& routine = describe(call_.routine);
  if (routine.is_spectral()) {
    return agree(values_.storage(), other.values_.storage(), value_count(call_), 1,
                 real_type(call_.scalar));
  }
  if (routine.fits_least_squares()) {
    return agree(call_.b, other.call_.b, call_.n, call_.k, call_.scalar);
  }
  const Accesses access = accesses(call_);
  for (std::size_t i = 0; i < access.size(); ++i) {
    if (access[i].written && !agree(operands_[i].storage(), other.operands_[i].storage(),
                                    access[i].rows, access[i].cols, call_.scalar)) {
      return false;
    }
  }
  return true;
}

}  // namespace breakeven::calibration

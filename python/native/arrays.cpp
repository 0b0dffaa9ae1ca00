#include "python/native/arrays.hpp"

#include "host/matrix.hpp"
#include "python/native/dropin.hpp"
#include "python/native/without_gil.hpp"
#include "system/guards.hpp"

#include <nanobind/stl/complex.h>

#include <cmath>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace breakeven::python {
namespace {

std::optional<ScalarType> find_scalar(const Input& array) {
  for (const ScalarType scalar : scalar_types) {
    if (with_scalar(scalar, [&]<class T>(T /*type*/) {
          return array.dtype() == nanobind::dtype<T>() &&
                 reinterpret_cast<std::uintptr_t>(array.data()) % alignof(T) == 0;
        })) {
      return scalar;
    }
  }
  return std::nullopt;
}

Strided strides_of(const Input& array) {
  return {const_cast<void*>(array.data()), static_cast<Index>(array.shape(0)),
          static_cast<Index>(array.shape(1)), array.stride(0), array.stride(1)};
}

template <class T>
T required(const std::optional<T>& value) {
  if (!value) {
    throw std::invalid_argument("the array's type or strides are not those of a matrix");
  }
  return *value;
}

/// A matrix as it lies in memory.
struct Stored {
  explicit Stored(const Input& array)
      : storage(storage_of(array)),
        scalar(scalar_of(array)),
        rows(static_cast<Index>(array.shape(storage.turned ? 1 : 0))),
        cols(static_cast<Index>(array.shape(storage.turned ? 0 : 1))) {}

  void share_columns(const std::function<void(Range)>& body) const {
    const int threads = takeover().threads();
    const WithoutGil released;
    host::parallel_for(cols, static_cast<double>(rows * cols * element_bytes(scalar)), threads,
                       body);
  }

  Storage storage;
  ScalarType scalar;
  Index rows;
  Index cols;
};

/// Adds a column to the sums of the rows, and returns its own.
template <class T>
double add_magnitudes(const T* column, Index step, std::span<double> row_sums) {
  double sum = 0;
  const Index rows = std::ssize(row_sums);
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < rows; ++i) {
    const T value = column[i * step];
    const double magnitude = std::abs(std::real(value)) + std::abs(std::imag(value));
    row_sums[i] += magnitude;
    sum += magnitude;
  }
  return sum;
}

}  // namespace

bool is_matrix(const Input& array) { return find_scalar(array) && strides_of(array).storage(); }

ScalarType scalar_of(const Input& array) { return required(find_scalar(array)); }

Storage storage_of(const Input& array) { return required(strides_of(array).storage()); }

void copy(const Input& from, const Output& to, Part part) {
  const Input target(to);
  const host::CopyShape shape{static_cast<Index>(to.shape(0)), static_cast<Index>(to.shape(1)),
                              scalar_of(target), part};
  if (from.shape(0) != to.shape(0) || from.shape(1) != to.shape(1) ||
      scalar_of(from) != shape.scalar) {
    throw std::invalid_argument("the arrays differ in shape or type");
  }
  const std::pair storages{storage_of(from), storage_of(target)};
  const int threads = takeover().threads();
  const WithoutGil released;
  host::copy(storages.first, storages.second, shape, threads);
}

void clear(const Output& array) {
  const Stored stored{Input(array)};
  if (stored.storage.step != 1) {
    throw std::invalid_argument("the array has a step");
  }
  stored.share_columns([&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      std::memset(stored.storage.at(0, j, stored.scalar).data, 0,
                  stored.rows * element_bytes(stored.scalar));
    }
  });
}

std::pair<double, double> norms(const Input& array) {
  const Stored stored(array);
  std::vector<double> column_sums(stored.cols);
  std::vector<double> row_sums(stored.rows);
  std::mutex mutex;
  const system::QuietFloatingPoint quiet;
  stored.share_columns([&](Range cols) {
    // A band of rows at a time, so that a tall matrix's sums need no memory.
    constexpr Index band = 2048;
    for (Index first = 0; first < stored.rows; first += band) {
      std::array<double, band> room{};
      const auto sums = std::span(room).first(std::min(band, stored.rows - first));
      with_scalar(stored.scalar, [&]<class T>(T /*type*/) {
        for (Index j = cols.begin; j < cols.end; ++j) {
          column_sums[j] += add_magnitudes(stored.storage.at(first, j, stored.scalar).as<T>(),
                                           stored.storage.step, sums);
        }
      });
      const std::lock_guard lock(mutex);
      std::transform(sums.begin(), sums.end(), &row_sums[first], &row_sums[first], std::plus{});
    }
  });
  const auto largest = [](const std::vector<double>& sums) {
    double most = 0;
    for (const double sum : sums) {
      most = std::isnan(sum) ? INFINITY : std::max(most, sum);
    }
    return most;
  };
  return stored.storage.turned ? std::pair{largest(row_sums), largest(column_sums)}
                               : std::pair{largest(column_sums), largest(row_sums)};
}

}  // namespace breakeven::python

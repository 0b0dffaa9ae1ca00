#include "python/native/arrays.hpp"

#include "host/conjugate_pairs.hpp"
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

/// `data` must be aligned for it.
std::optional<ScalarType> find_scalar(nanobind::dlpack::dtype type, const void* data) {
  for (const ScalarType scalar : scalar_types) {
    if (with_scalar(scalar, [&]<class T>(T /*type*/) {
          return type == nanobind::dtype<T>() &&
                 reinterpret_cast<std::uintptr_t>(data) % alignof(T) == 0;
        })) {
      return scalar;
    }
  }
  return std::nullopt;
}

template <class Array>
std::optional<ScalarType> find_scalar(const Array& array) {
  return find_scalar(array.dtype(), array.data());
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
    host::for_each_part(cols, static_cast<double>(rows * cols * element_bytes(scalar)), threads,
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

double largest(const std::vector<double>& sums) {
  double most = 0;
  for (const double sum : sums) {
    most = std::isnan(sum) ? INFINITY : std::max(most, sum);
  }
  return most;
}

}  // namespace

bool is_matrix(const Input& array) { return find_scalar(array) && strides_of(array).storage(); }

ScalarType scalar_of(nanobind::dlpack::dtype type) { return required(find_scalar(type, nullptr)); }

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

void convert(const Input& from, const Output& to) {
  const Stored source(from);
  const Stored target{Input(to)};
  if (source.rows != target.rows || source.cols != target.cols ||
      source.storage.turned != target.storage.turned) {
    throw std::invalid_argument("the arrays differ in shape or order");
  }
  target.share_columns([&](Range cols) {
    with_scalar(source.scalar, [&]<class From>(From /*type*/) {
      with_scalar(target.scalar, [&]<class To>(To /*type*/) {
        for (Index j = cols.begin; j < cols.end; ++j) {
          const From* given = source.storage.at(0, j, source.scalar).as<From>();
          To* made = target.storage.at(0, j, target.scalar).as<To>();
          for (Index i = 0; i < target.rows; ++i) {
            made[i * target.storage.step] = narrow<To>(given[i * source.storage.step]);
          }
        }
      });
    });
  });
}

void unpack_vectors(const Input& packed, const Input& imaginary, const Output& to) {
  const Call geev{.scalar = scalar_of(packed),
                  .n = static_cast<Index>(packed.shape(0)),
                  .c = storage_of(packed),
                  .extra = storage_of(imaginary)};
  const Storage target = storage_of(Input(to));
  const int threads = takeover().threads();
  const WithoutGil released;
  host::unpack_vectors(geev, target, threads);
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
  return stored.storage.turned ? std::pair{largest(row_sums), largest(column_sums)}
                               : std::pair{largest(column_sums), largest(row_sums)};
}

void item_norms(
    const nanobind::ndarray<nanobind::ro, nanobind::ndim<3>, nanobind::device::cpu>& stack,
    const nanobind::ndarray<double, nanobind::ndim<1>, nanobind::c_contig>& norms) {
  const ScalarType scalar = required(find_scalar(stack));
  if (norms.size() != stack.shape(0)) {
    throw std::invalid_argument("the number of norms is wrong");
  }
  const int threads = takeover().threads();
  const WithoutGil released;
  const system::QuietFloatingPoint quiet;
  const auto each_item = [&](Range items) {
    std::vector<double> outer_sums(stack.shape(1));
    std::vector<double> inner_sums(stack.shape(2));
    with_scalar(scalar, [&]<class T>(T /*type*/) {
      for (Index i = items.begin; i < items.end; ++i) {
        const T* item = static_cast<const T*>(stack.data()) + i * stack.stride(0);
        std::ranges::fill(inner_sums, 0);
        for (Index j = 0; j < std::ssize(outer_sums); ++j) {
          outer_sums[j] = add_magnitudes(item + j * stack.stride(1), stack.stride(2), inner_sums);
        }
        norms.data()[i] = largest(outer_sums) + largest(inner_sums);
      }
    });
  };
  host::for_each_part(static_cast<Index>(norms.size()), static_cast<double>(stack.nbytes()),
                      threads, each_item);
}

}  // namespace breakeven::python

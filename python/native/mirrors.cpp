#include "python/native/mirrors.hpp"

#include "host/matrix.hpp"
#include "python/native/dropin.hpp"
#include "python/native/without_gil.hpp"
#include "system/guards.hpp"

#include <atomic>
#include <stdexcept>

namespace breakeven::python {
namespace {

/// Calls `visit` once for each element on or under the diagonal, with the one opposite.
template <class Visit>
void visit_pairs(const Input& array, const Visit& visit) {
  if (array.shape(0) != array.shape(1)) {
    throw std::invalid_argument("the array is not square");
  }
  constexpr Index band = 32;
  const auto order = static_cast<Index>(array.shape(0));
  const Index bands = divide_up(order, band);
  const Storage stored = storage_of(array);
  const ScalarType scalar = scalar_of(array);
  const int threads = takeover().threads();
  const WithoutGil released;
  const system::QuietFloatingPoint quiet;
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    host::parallel_for(bands, static_cast<double>(array.nbytes()), threads, [&](Range turns) {
      for (Index turn = turns.begin; turn < turns.end; ++turn) {
        // Long bands alternate with short ones, so that the threads have equal shares.
        const Index first = band * (turn % 2 == 0 ? turn / 2 : bands - 1 - turn / 2);
        for (Index i = first; i < order; ++i) {
          for (Index j = first; j < std::min(first + band, i + 1); ++j) {
            visit(stored.as<T>()[i * stored.step + j * stored.ld],
                  stored.as<T>()[j * stored.step + i * stored.ld]);
          }
        }
      }
    });
  });
}

}  // namespace

bool equals_mirror(const Input& array, bool conjugated) {
  std::atomic<bool> equals = true;
  visit_pairs(array, [&]<class T>(const T& below, const T& above) {
    if (below != (conjugated ? conjugate(above) : above)) {
      equals.store(false, std::memory_order_relaxed);
    }
  });
  return equals;
}

double average_with_mirror(const Output& array, bool conjugated) {
  std::atomic<double> largest = 0;
  std::atomic<double> largest_change = 0;
  const auto raise = [](std::atomic<double>& most, auto value) {
    const double size = std::abs(std::real(value)) + std::abs(std::imag(value));
    for (double seen = most; size > seen && !most.compare_exchange_weak(seen, size);) {
    }
  };
  visit_pairs(Input(array), [&]<class T>(T& below, T& above) {
    const T mean = (below + (conjugated ? conjugate(above) : above)) / Real<T>{2};
    raise(largest, mean);
    raise(largest_change, mean - below);
    above = conjugated ? conjugate(mean) : mean;
    below = mean;
  });
  const system::QuietFloatingPoint quiet;
  return largest_change / largest;
}

}  // namespace breakeven::python

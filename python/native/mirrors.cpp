#include "python/native/mirrors.hpp"

#include "host/matrix.hpp"
#include "python/native/dropin.hpp"
#include "python/native/without_gil.hpp"
#include "system/guards.hpp"

#include <atomic>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace breakeven::python {
namespace {

template <class T>
double size_of(T value) {
  return std::abs(std::real(value)) + std::abs(std::imag(value));
}

/// A few columns of a square matrix, and the rows opposite them.
template <class T>
struct Band {
  Storage stored;
  Index order;
  Range cols;

  /// Calls `visit(row, col, below, above)` for each element on or under the diagonal.
  template <class Visit>
  void visit_pairs(const Visit& visit) const {
    // A square of this side stays in the first cache while its rows meet the other's columns.
    constexpr Index side = 32;
    for (Index top = cols.begin; top < order; top += side) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        for (Index i = std::max(top, j); i < std::min(top + side, order); ++i) {
          visit(i, j, stored.as<T>()[i * stored.step + j * stored.ld],
                stored.as<T>()[j * stored.step + i * stored.ld]);
        }
      }
    }
  }
};

/// Calls `body` with each Band, on several threads.
template <class Body>
void share_bands(const Input& array, const Body& body) {
  if (array.shape(0) != array.shape(1)) {
    throw std::invalid_argument("the array is not square");
  }
  const auto order = static_cast<Index>(array.shape(0));
  const Storage stored = storage_of(array);
  const ScalarType scalar = scalar_of(array);
  const int threads = takeover().threads();
  const WithoutGil released;
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    host::for_each_part(order, static_cast<double>(array.nbytes()), threads, [&](Range cols) {
      body(Band<T>{stored, order, cols});
    });
  });
}

}  // namespace

std::optional<double> norm_if_mirrored(const Input& array, bool conjugated) {
  const system::QuietFloatingPoint quiet;
  std::atomic<bool> equals = true;
  std::vector<double> sums(array.shape(0));
  std::mutex mutex;
  share_bands(array, [&]<class T>(const Band<T>& band) {
    if (!equals) {
      return;
    }
    bool differs = false;
    // The diagonal counts twice, once for its row and once for its column.
    std::vector<double> parts(sums.size());
    Index col = band.cols.begin;
    double down = 0;
    band.visit_pairs([&](Index i, Index j, const T& below, const T& above) {
      differs |= below != (conjugated ? conjugate(above) : above);
      if (j != col) {
        parts[std::exchange(col, j)] += std::exchange(down, 0);
      }
      parts[i] += size_of(below);
      down += size_of(below);
    });
    parts[col] += down;
    const std::lock_guard lock(mutex);
    equals = equals && !differs;
    std::ranges::transform(sums, parts, sums.begin(), std::plus{});
  });
  return equals ? std::optional(std::ranges::max(sums)) : std::nullopt;
}

double average_with_mirror(const Output& array, bool conjugated) {
  const system::QuietFloatingPoint quiet;
  double largest = 0;
  double largest_change = 0;
  std::mutex mutex;
  share_bands(Input(array), [&]<class T>(const Band<T>& band) {
    double most = 0;
    double change = 0;
    band.visit_pairs([&](Index /*row*/, Index /*col*/, T& below, T& above) {
      const T mean = (below + (conjugated ? conjugate(above) : above)) / Real<T>{2};
      most = std::max(most, size_of(mean));
      change = std::max(change, size_of(mean - below));
      above = conjugated ? conjugate(mean) : mean;
      below = mean;
    });
    const std::lock_guard lock(mutex);
    largest = std::max(largest, most);
    largest_change = std::max(largest_change, change);
  });
  return largest_change / largest;
}

}  // namespace breakeven::python

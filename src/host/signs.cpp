#include "host/signs.hpp"

#include "host/matrix.hpp"
#include "routines/routines.hpp"
#include "system/guards.hpp"

#include <numeric>
#include <vector>

namespace breakeven::host {
namespace {

/// Symmetry often makes several elements equally large, and rounding must not choose among them.
/// So all whose squares are within this ratio count, and it is one that no pattern favours.
constexpr double nearly = 0.9743;

template <class T>
double square_of(T value) {
  const std::complex<double> wide = value;
  return is_complex(detail::scalar_type_of<T>)
             ? wide.real() * wide.real() + wide.imag() * wide.imag()
             : wide.real() * wide.real();
}

/// A few neighbouring vectors, which stay in the cache between the passes over them.
template <class T>
class Band {
 public:
  static constexpr Index most_vectors = 32;
  template <class Value>
  using ForEach = std::array<Value, most_vectors>;

  Band(const VectorList& list, Index item, Range vectors)
      : list_(list),
        first_(static_cast<T*>(list.data) + item * list.item_step +
               vectors.begin * list.vector_step),
        count_(std::clamp<Index>(list.count - vectors.begin, 0, vectors.size())) {}

  /// Makes each vector's first element whose square is within `ratio` of the largest real and
  /// positive. Returns the factor that each was multiplied by.
  [[nodiscard]] ForEach<T> turn(double ratio) const {
    ForEach<double> least{};
    visit([&](Index j, Index /*i*/, T value) { least[j] = std::max(least[j], square_of(value)); });
    ForEach<Index> anchors{};
    ForEach<T> turns{};
    for (Index j = 0; j < count_; ++j) {
      while (anchors[j] < list_.length && !(square_of(at(j, anchors[j])) > ratio * least[j])) {
        ++anchors[j];
      }
      const T anchor = anchors[j] < list_.length ? at(j, anchors[j]) : T{1};
      turns[j] = conjugate(anchor) / std::abs(anchor);
    }
    multiply(turns);
    for (Index j = 0; j < count_; ++j) {
      if (anchors[j] < list_.length) {
        at(j, anchors[j]) = std::real(at(j, anchors[j]));
      }
    }
    return turns;
  }

  void multiply(const ForEach<T>& factors) const {
    visit([&](Index j, Index /*i*/, T& value) { value *= factors[j]; });
  }

 private:
  [[nodiscard]] T& at(Index vector, Index element) const {
    return first_[vector * list_.vector_step + element * list_.element_step];
  }

  /// Calls `body(vector, index, element)` in the order of memory.
  template <class Body>
  void visit(const Body& body) const {
    if (list_.element_step < list_.vector_step) {
      for (Index j = 0; j < count_; ++j) {
        for (Index i = 0; i < list_.length; ++i) {
          body(j, i, at(j, i));
        }
      }
      return;
    }
    for (Index i = 0; i < list_.length; ++i) {
      for (Index j = 0; j < count_; ++j) {
        body(j, i, at(j, i));
      }
    }
  }

  VectorList list_;
  T* first_;
  Index count_;
};

double bytes_of(const VectorList& list, ScalarType scalar) {
  return Access{list.length, list.count * list.items}.elements() *
         static_cast<double>(element_bytes(scalar));
}

template <class T>
void turn_vectors(const VectorList& leading, const VectorList& following, double ratio,
                  int threads) {
  const double bytes =
      bytes_of(leading, detail::scalar_type_of<T>) + bytes_of(following, detail::scalar_type_of<T>);
  for_each_part(leading.count * leading.items, bytes, threads, [&](Range part) {
    for (Index next = part.begin; next < part.end;) {
      const Index item = next / leading.count;
      const Index first = next % leading.count;
      const Index count = std::min({Band<T>::most_vectors, leading.count - first, part.end - next});
      auto turns = Band<T>(leading, item, {first, first + count}).turn(ratio);
      if (first < following.count) {
        std::ranges::transform(turns, turns.begin(), [](T turn) { return conjugate(turn); });
        Band<T>(following, item, {first, first + count}).multiply(turns);
      }
      next += count;
    }
  });
}

/// The real vectors that hold a conjugate pair's parts are turned as the complex one would be.
template <class T>
void turn_packed_vectors(const VectorList& list, const std::vector<Range>& columns, double ratio,
                         int threads) {
  const auto at = [&](Index j, Index i) -> T& {
    return static_cast<T*>(list.data)[j * list.vector_step + i * list.element_step];
  };
  for_each_part(
      std::ssize(columns), bytes_of(list, detail::scalar_type_of<T>), threads, [&](Range part) {
        std::vector<std::complex<T>> whole(static_cast<std::size_t>(list.length));
        for (Index number = part.begin; number < part.end; ++number) {
          const auto [first, end] = columns[number];
          for (Index i = 0; i < list.length; ++i) {
            whole[i] = {at(first, i), end - first == 2 ? at(first + 1, i) : T{0}};
          }
          turn_vectors<std::complex<T>>({whole.data(), 1, list.length, list.length}, {}, ratio, 1);
          for (Index i = 0; i < list.length; ++i) {
            at(end - 1, i) = whole[i].imag();
            at(first, i) = whole[i].real();
          }
        }
      });
}

/// Vector j becomes what was vector order[j].
template <class T>
void permute_vectors(const VectorList& list, const std::vector<Index>& order, int threads) {
  std::vector<Index> partners = order;
  for (Index j = 0; j < list.count; ++j) {
    // An earlier interchange may have moved the one that is wanted.
    while (partners[j] < j) {
      partners[j] = partners[partners[j]];
    }
  }
  for_each_part(list.length, bytes_of(list, detail::scalar_type_of<T>), threads,
                [&](Range elements) {
                  for (Index j = 0; j < list.count; ++j) {
                    for (Index i = elements.begin; i < elements.end; ++i) {
                      T* const row = static_cast<T*>(list.data) + i * list.element_step;
                      std::swap(row[j * list.vector_step], row[partners[j] * list.vector_step]);
                    }
                  }
                });
}

/// Its magnitude, but for about 1%. Equal magnitudes are common, as of an orthogonal matrix's
/// values, and rounding must not order those. So the rest is a direction that no pattern favours.
double sorting_key(std::complex<double> value) {
  return std::abs(value) + 0.00937 * value.real() + 0.00421 * value.imag();
}

template <class T>
void make_canonical_in(const GeneralSpectrum& spectrum, int threads) {
  const Index count = spectrum.parts[0].count;
  const auto part = [&](std::size_t which, Index j) -> double {
    const VectorList& list = spectrum.parts.at(which);
    return static_cast<const Real<T>*>(list.data)[j * list.vector_step];
  };
  std::vector<double> keys(static_cast<std::size_t>(count));
  for (Index j = 0; j < count; ++j) {
    keys[j] = sorting_key({part(0, j), spectrum.has_pairs ? std::abs(part(1, j)) : part(1, j)});
  }
  if (std::ranges::any_of(keys, [](double key) { return std::isnan(key); })) {
    return;
  }
  std::vector<Index> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  // A pair's keys are equal, so it stays together and in its order.
  std::ranges::sort(order, {}, [&](Index j) { return std::pair(-keys[j], j); });
  for (const VectorList& list : spectrum.parts) {
    permute_vectors<Real<T>>(list, order, 1);
  }
  std::vector<Range> columns;
  for (Index j = 0; j < count; j = columns.back().end) {
    columns.push_back({j, std::min(j + (part(1, j) != 0 ? 2 : 1), count)});
  }
  // LAPACK promises that the largest element is real, so only ties within rounding count here.
  const double ratio = 1 - 4 * std::sqrt(epsilon(spectrum.scalar));
  for (const VectorList& list : spectrum.vectors) {
    permute_vectors<T>(list, order, threads);
    if constexpr (is_complex(detail::scalar_type_of<T>)) {
      turn_vectors<T>(list, {}, ratio, threads);
    } else if (list.count > 0) {
      turn_packed_vectors<T>(list, columns, ratio, threads);
    }
  }
}

GeneralSpectrum spectrum_of(const Call& call) {
  const auto [a, b, c] = accesses(call).of_matrices();
  const bool is_real = !is_complex(call.scalar);
  const Index step = is_real ? 1 : 2;
  void* const imaginary =
      is_real ? call.extra.data : call.values.at(1, 0, real_type(call.scalar)).data;
  return {call.scalar,
          is_real,
          {{{call.values.data, call.n, 1, step}, {imaginary, call.n, 1, step}}},
          {{{call.b.data, b.cols, b.rows, call.b.ld}, {call.c.data, c.cols, c.rows, call.c.ld}}}};
}

}  // namespace

void make_signs_canonical(const VectorList& leading, const VectorList& following, ScalarType scalar,
                          int threads) {
  const system::QuietFloatingPoint quiet;
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    turn_vectors<T>(leading, following, nearly, threads);
    if (VectorList rest = following; rest.count > leading.count) {
      rest.count -= leading.count;
      rest.data = static_cast<T*>(rest.data) + leading.count * rest.vector_step;
      turn_vectors<T>(rest, {}, nearly, threads);
    }
  });
}

void make_canonical(const GeneralSpectrum& spectrum, int threads) {
  const system::QuietFloatingPoint quiet;
  with_scalar(spectrum.scalar,
              [&]<class T>(T /*type*/) { make_canonical_in<T>(spectrum, threads); });
}

void make_canonical(const Call& call, int threads) {
  const auto [a, b, c] = accesses(call).of_matrices();
  if (has(call, Trait::nonsymmetric)) {
    make_canonical(spectrum_of(call), threads);
  } else if (has(call, Trait::singular_values)) {
    make_signs_canonical({call.c.data, c.rows, c.cols, 1, call.c.ld},
                         {call.b.data, b.cols, b.rows, call.b.ld, 1}, call.scalar, threads);
  } else {
    const Index count = has(call, Trait::selects_values) ? *call.count : c.cols;
    make_signs_canonical({call.c.data, count, c.rows, call.c.ld, 1}, {}, call.scalar, threads);
  }
}

}  // namespace breakeven::host

#include "host/signs.hpp"

#include "host/matrix.hpp"
#include "routines/routines.hpp"
#include "system/guards.hpp"

#include <vector>

namespace breakeven::host {
namespace {

/// Symmetry often makes several elements equally large, and rounding must not choose among them.
/// So all whose squares are within this ratio count, and it is one that no pattern favours.
constexpr double nearly = 0.9743;

/// Calls `visit(vector, index, element)`. A few vectors advance together, which suits either
/// layout.
template <class T, class Visit>
void visit_elements(const VectorList& list, int threads, const Visit& visit) {
  const double bytes = Access{list.length, list.count}.elements() * sizeof(T);
  parallel_for(list.count, bytes, threads, [&](Range vectors) {
    for (Index i = 0; i < list.length; ++i) {
      for (Index j = vectors.begin; j < vectors.end; ++j) {
        visit(j, i, static_cast<T*>(list.data)[j * list.vector_step + i * list.element_step]);
      }
    }
  });
}

/// Returns the factor that each vector was multiplied by.
template <class T>
std::vector<T> turn(const VectorList& list, int threads) {
  std::vector<double> largest(list.count);
  visit_elements<T>(list, threads, [&](Index j, Index /*i*/, T value) {
    largest[j] = std::max(largest[j], std::norm(std::complex<double>(value)));
  });
  std::vector<Index> anchors(list.count, -1);
  std::vector<T> turns(list.count, T{1});
  visit_elements<T>(list, threads, [&](Index j, Index i, T value) {
    if (anchors[j] < 0 && std::norm(std::complex<double>(value)) > nearly * largest[j]) {
      anchors[j] = i;
      turns[j] = conjugate(value) / std::abs(value);
    }
  });
  visit_elements<T>(list, threads, [&](Index j, Index i, T& value) {
    value = i == anchors[j] ? T{std::abs(value)} : value * turns[j];
  });
  return turns;
}

}  // namespace

void make_signs_canonical(const VectorList& leading, const VectorList& following, ScalarType scalar,
                          int threads) {
  const system::QuietFloatingPoint quiet;
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    const std::vector<T> turns = turn<T>(leading, threads);
    VectorList partners = following;
    partners.count = std::min(leading.count, following.count);
    visit_elements<T>(partners, threads,
                      [&](Index j, Index /*i*/, T& value) { value *= conjugate(turns[j]); });
    if (VectorList rest = following; rest.count > partners.count) {
      rest.count -= partners.count;
      rest.data = static_cast<T*>(rest.data) + partners.count * rest.vector_step;
      turn<T>(rest, threads);
    }
  });
}

void make_signs_canonical(const Call& call, int threads) {
  const auto [a, b, c] = accesses(call).of_matrices();
  if (has(call, Trait::singular_values)) {
    make_signs_canonical({call.c.data, c.rows, c.cols, 1, call.c.ld},
                         {call.b.data, b.cols, b.rows, call.b.ld, 1}, call.scalar, threads);
  } else {
    const Index count = has(call, Trait::selects_values) ? *call.count : c.cols;
    make_signs_canonical({call.c.data, count, c.rows, call.c.ld, 1}, {}, call.scalar, threads);
  }
}

}  // namespace breakeven::host

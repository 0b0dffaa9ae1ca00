#pragma once

#include "routines/routines.hpp"

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven {

namespace specs {

/// Where each routine's families begin, in units of the four types. A spectral one has two forms.
inline constexpr auto first_form = [] {
  std::array<std::size_t, routine_count + 1> firsts{};
  for (std::size_t i = 0; i < routine_count; ++i) {
    firsts[i + 1] = firsts[i] + (table[i].has(Trait::spectral) ? 2 : 1);
  }
  return firsts;
}();

}  // namespace specs

/// A routine in one scalar type, and with or without vectors where it has the choice: the unit that
/// is calibrated, learned and turned off.
struct Family {
  Routine routine = Routine::gemm;
  ScalarType scalar = ScalarType::d;
  bool values_only = false;

  [[nodiscard]] constexpr std::size_t index() const {
    const std::size_t form =
        specs::first_form[static_cast<std::size_t>(routine)] + (values_only ? 1 : 0);
    return form * scalar_types.size() + static_cast<std::size_t>(scalar);
  }

  /// A call of it, with no sizes or operands yet. Few callers want geev's left vectors.
  [[nodiscard]] constexpr Call call() const {
    const Vectors left = describe(routine).has(Trait::nonsymmetric) ? Vectors::none : Vectors::thin;
    return {.routine = routine,
            .scalar = scalar,
            .vectors = values_only ? no_vectors : WantedVectors{left}};
  }

  /// Its name in any type: "gemm", "syevd_values".
  [[nodiscard]] std::string untyped_name() const;

  /// Its key in a profile: "dgemm", "zsolve_lu", "zheevd_values".
  [[nodiscard]] std::string name() const;

  /// Its name in a trace and in a library: "dgemm", "zgesv", "zheevd".
  [[nodiscard]] std::string operation() const;

  bool operator==(const Family&) const = default;
};

inline constexpr std::size_t family_count = specs::first_form.back() * scalar_types.size();

constexpr Family family_of(const Call& call) {
  return {call.routine, call.scalar, is_values_only(call)};
}

constexpr const Cost& cost_of(Family family) {
  const Costs& costs = describe(family.routine).cost;
  return family.values_only ? costs.values_only : costs.usual;
}

/// Every family that exists, so without the real forms of Hermitian routines, for example.
const std::vector<Family>& all_families();

/// The family that name() calls `name`. Throws InvalidArgument.
Family find_family(std::string_view name);

using FamilySet = std::bitset<family_count>;

/// Reads a list such as "gemm,dtrsm", "lapack" or "-dsyrk". A list that is empty or starts with
/// a removal starts from everything. Throws InvalidArgument.
FamilySet parse_family_set(std::string_view list);

/// Whether such a list includes ?copy of one type, which is no family: it never runs on a device.
bool selects_copies(std::string_view list, ScalarType scalar);

/// Whether a call has right-hand sides that add little to its cost, so that one is the usual
/// number.
constexpr bool usually_has_one_column(const RoutineSpec& spec) {
  return spec.has(Trait::factors) || spec.has(Trait::least_squares) ||
         spec.has(Trait::factors_items);
}

/// The call that stands for a family at size `n`: square, and with one right-hand side if it
/// factors too. It has no storage.
Call square_call(Family family, Index n);

}  // namespace breakeven

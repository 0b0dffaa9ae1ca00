#pragma once

#include "routines/routines.hpp"

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven {

/// A routine in one scalar type: the unit that is calibrated, learned and turned off.
struct Family {
  Routine routine = Routine::gemm;
  ScalarType scalar = ScalarType::d;

  [[nodiscard]] constexpr std::size_t index() const {
    return static_cast<std::size_t>(routine) * scalar_types.size() +
           static_cast<std::size_t>(scalar);
  }

  /// Its key in a profile: "dgemm", "zsolve_lu", "zheevd_values".
  [[nodiscard]] std::string name() const;

  /// Its name in a trace and in a library: "dgemm", "zgesv", "zheevd".
  [[nodiscard]] std::string operation() const;

  bool operator==(const Family&) const = default;
};

inline constexpr std::size_t family_count = routine_count * scalar_types.size();

constexpr Family family_of(const Call& call) { return {call.routine, call.scalar}; }

/// Every family that exists, so without the real forms of hemm, herk and her2k.
const std::vector<Family>& all_families();

/// The family that name() calls `name`. Throws InvalidArgument.
Family find_family(std::string_view name);

using FamilySet = std::bitset<family_count>;

/// Reads a list such as "gemm,dtrsm", "lapack" or "-dsyrk". A list that is empty or starts with
/// a removal starts from everything. Throws InvalidArgument.
FamilySet parse_family_set(std::string_view list);

/// Whether such a list includes ?copy of one type, which is no family: it never runs on a device.
bool selects_copies(std::string_view list, ScalarType scalar);

/// The call that stands for a family at size `n`: square, and with one right-hand side if it
/// factors too. It has no storage.
Call square_call(Family family, Index n);

}  // namespace breakeven

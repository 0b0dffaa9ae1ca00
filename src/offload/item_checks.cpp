#include "offload/item_checks.hpp"

#include "offload/methods/grading.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"
#include "offload/pivot_checks.hpp"

#include <cmath>

namespace breakeven::offload {
namespace {

void require_stable_solution(const Call& item, const ItemFindings& found) {
  // The vendor's batched kernels divide by a complex number through its square.
  if (is_complex(item.scalar)) {
    require_moderate(found.scale, item.scalar);
  }
  const auto most_error = item.host_factors_otherwise ? rounding_error : elimination_error;
  if (found.error > most_error(item.scalar, item.n)) {
    throw Unusual{Redo::inaccurate_result};
  }
}

}  // namespace

void require_usual(const Call& batch, std::span<const ItemFindings> items) {
  const Call item = item_of(batch, 0);
  const bool has_pivots = !has(item, Trait::eigenvalues);
  for (const ItemFindings& found : items) {
    if (has_pivots && is_negligible(found.least, found.scale, item.n, item.scalar)) {
      throw Unusual{Redo::negligible_pivot};
    }
    if (!std::isfinite(found.error)) {
      throw Unusual{Redo::non_finite_result};
    }
    if (has(item, Trait::lu)) {
      require_stable_solution(item, found);
    }
    // Stacks are often padded with zero matrices.
    if (!has_pivots && found.scale > 0) {
      require_moderate(found.scale, item.scalar);
      require_plausible(found.error, item.scalar, item.n);
      if (host_may_keep_more_digits(item, found.spread, found.least, found.scale)) {
        throw Unusual{Redo::graded};
      }
    }
  }
}

}  // namespace breakeven::offload

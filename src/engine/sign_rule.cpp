#include "engine/sign_rule.hpp"

#include "device/loader.hpp"

#include <limits>

namespace breakeven::engine {
namespace {

/// A square of order 100 has this much. Even the reference LAPACK is no slower than a device there.
/// Each routine has more flops than work.
constexpr double least_work = 1e6;

/// It is the same for every routine and option, so that eig and eigvals agree in their order.
double work_of(const Call& call) {
  if (pipeline_of(call) == Pipeline::batch) {
    // The host takes microseconds for an item, however small.
    return std::pow(static_cast<double>(std::max<Index>(call.n, 16)), 3) *
           static_cast<double>(call.batch);
  }
  const Access a = accesses(call).a;
  return Access{a.rows, a.cols}.elements() * static_cast<double>(std::min(a.rows, a.cols));
}

/// Whether two libraries may choose differently for its results.
bool has_choices(Family family) {
  const RoutineSpec& routine = describe(family.routine);
  return routine.has(Trait::spectral) && (!family.values_only || routine.has(Trait::nonsymmetric));
}

}  // namespace

SignRule::SignRule(const Options& options, const FamilySet& routed, const JobRoutes& job)
    : signs_(options.signs) {
  const bool has_card =
      !(options.devices && options.devices->empty()) && device::may_have_card(options.backend);
  for (const Family family : all_families()) {
    // The ranks of a job must agree, even if only some of them have a card.
    const bool may_move =
        job.governs(family) ? options.mode == Mode::gpu || job.may_use_device(family) : has_card;
    movable_[family.index()] = routed[family.index()] && may_move;
  }
}

bool SignRule::is_canonical(const Call& call) const {
  const Family family = family_of(call);
  if (!has_choices(family) || signs_ == Signs::any) {
    return false;
  }
  return signs_ == Signs::canonical || (movable_[family.index()] && work_of(call) >= least_work);
}

bool SignRule::keeps_on_host(const Call& call) const {
  return signs_ == Signs::automatic && has_choices(family_of(call)) && !is_canonical(call);
}

double SignRule::untouched_flops(Family family) const {
  if (!has_choices(family) || signs_ == Signs::any ||
      (signs_ == Signs::automatic && !movable_[family.index()])) {
    return std::numeric_limits<double>::max();
  }
  return signs_ == Signs::canonical ? -1 : least_work;
}

}  // namespace breakeven::engine

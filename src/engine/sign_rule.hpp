#pragma once

#include "engine/job_routes.hpp"

namespace breakeven::engine {

/// Says which results get canonical signs, phases and order. By default those are the results of
/// every call that could ever run on a device, on both sides, so that no timing changes them. That
/// depends on the options, the machine and the call's shape alone. Immutable.
class SignRule {
 public:
  SignRule(const Options& options, const FamilySet& routed, const JobRoutes& job);

  [[nodiscard]] bool is_canonical(const Call& call) const;

  /// Whether the choice of side must leave the call on the host, since its signs are the host's.
  [[nodiscard]] bool keeps_on_host(const Call& call) const;

  /// No call of this family with up to this many flops is canonical. Negative if any may be.
  [[nodiscard]] double untouched_flops(Family family) const;

 private:
  Signs signs_;
  /// The families whose large calls could run on a device.
  FamilySet movable_;
};

}  // namespace breakeven::engine
